import { join, relative } from 'node:path';
import { detectedIn } from '../checks/detect-in-tree.ts';
import type { Mention } from '../checks/mentioned-variables.ts';
import { suggestedCommand } from '../checks/suggested-command.ts';
import type { Check } from '../model/check.ts';
import { CONFIG_FILE } from '../model/config.ts';
import { starterConfig } from '../model/config-starter.ts';
import { Refusal } from '../model/problem.ts';
import { packagePath } from '../system/assets.ts';
import { entryAt, isWithin } from '../system/files.ts';
import { writeFile } from '../workspace/files.ts';
import { takeSnapshot } from '../workspace/snapshot.ts';
import { readConfig, refuseStrayConfig } from './config.ts';
import { providersOf, variablesOf } from './doctor.ts';
import type { Session } from './session.ts';

export interface Initiation {
  file: string;
  checks: Check[];
  /** Withheld variables that the project's files name. */
  mentioned: Mention[];
  next: string;
}

/** Writes a first config from what is detected. */
export async function init(session: Session): Promise<Initiation> {
  const { workspace } = session;
  if (entryAt(join(workspace.root, CONFIG_FILE))) {
    throw new Refusal(`${CONFIG_FILE} is here already, and is left as it is`, 'b3ubot doctor');
  }
  // This refuses a config under a name that is not read, which a new one would hide.
  const config = readConfig(workspace);
  refuseStrayConfig(workspace, session.cwd);
  const { tree } = await takeSnapshot(workspace);
  const checks = detectedIn(workspace, tree);
  const { mentioned } = variablesOf(session, config, tree);
  const text = starterConfig({
    schema: schemaFrom(workspace.root),
    checks,
    example: suggestedCommand(workspace.root),
    variables: mentioned.map(({ name }) => name),
    provider: providersOf(session, config).find(({ usable }) => usable)?.name,
  });
  writeFile(workspace, CONFIG_FILE, text);
  const next = checks.length > 0 ? 'b3ubot doctor' : `name a check in ${CONFIG_FILE}, then: b3ubot doctor`;
  return { file: CONFIG_FILE, checks, mentioned, next };
}

/** A b3ubot that the project itself installs is at the same place in every clone. */
function schemaFrom(root: string): string {
  const path = packagePath('assets/b3ubot.schema.json');
  return isWithin(root, path) ? `./${relative(root, path)}` : path;
}
