import { join } from 'node:path';
import * as z from 'zod/mini';
import { packagePath, readPackageFile } from '../../os/assets.ts';
import { sha256 } from '../../os/digest.ts';
import { filesUnder } from '../../os/files.ts';
import { FORMAT, parseStored } from '../../store/stored.ts';
import type { Installation } from './install.ts';

const SKILL = 'assets/skill';

/** Holds the hash of each file as it was installed, which tells an older release's file from an edited one. */
const RECEIPT = '.installed';
const receiptSchema = z.object({ files: z.record(z.string(), z.string()) });

/** The skill that ships in the package, by the paths inside its folder. */
export function shippedSkill(): Map<string, string> {
  const names = [...filesUnder(packagePath(SKILL))].sort();
  return new Map(names.map((name) => [name, readPackageFile(`${SKILL}/${name}`)]));
}

/** Makes the skill in `folder` these files. One that the person wrote or edited stays as it is. */
export function replaceSkill(installation: Installation, folder: string, files: Map<string, string>): void {
  const receipt = join(folder, RECEIPT);
  const installed = parseStored(receipt, installation.read(receipt) ?? '', receiptSchema)?.files ?? {};
  const present = filesUnder(join(installation.root, folder));
  for (const name of new Set([
    ...files.keys(),
    ...[...present].filter((each) => Object.hasOwn(installed, each)),
  ])) {
    const path = join(folder, name);
    const text = installation.read(path);
    const ours = [installed[name], hashOf(files.get(name) ?? '')];
    if (text === undefined || ours.includes(hashOf(text))) installation.put(path, files.get(name));
    else installation.warn(`${path} was edited, so it is left as it is`);
  }
  const hashes = Object.fromEntries([...files].map(([name, text]) => [name, hashOf(text)]));
  const record = `${JSON.stringify({ schema: FORMAT, files: hashes }, null, 2)}\n`;
  installation.put(receipt, files.size > 0 ? record : undefined);
}

/** A checkout may have changed the line ends. */
function hashOf(text: string): string {
  return sha256(text.replaceAll('\r\n', '\n'));
}
