import { join } from 'node:path';
import * as z from 'zod/mini';
import { passSchema } from '../model/gate-result.ts';
import { readText, replaceFile } from '../system/files.ts';
import { branchFolder, type Home } from './home.ts';
import { FORMAT, parseStored } from './stored.ts';

const latestSchema = z.object({ unit: z.string(), pass: passSchema });
export type LatestPass = z.infer<typeof latestSchema>;

function fileOf(home: Home, branch: string): string {
  return join(branchFolder(home, branch), 'latest-pass.json');
}

/** The pass that the person saw last on a branch, from whichever command. */
export function readLatestPass(home: Home, branch: string): LatestPass | undefined {
  const path = fileOf(home, branch);
  return parseStored(path, readText(path) ?? '', latestSchema);
}

export function saveLatestPass(home: Home, branch: string, latest: LatestPass): void {
  replaceFile(fileOf(home, branch), JSON.stringify({ schema: FORMAT, ...latest }));
}
