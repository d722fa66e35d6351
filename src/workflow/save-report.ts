import { realpathSync, writeFileSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import { Refusal } from '../model/problem.ts';
import { errorCode, errorMessage } from '../system/errors.ts';
import { inNewFolder, isWithin } from '../system/files.ts';
import { recordOutputs } from '../workspace/outputs.ts';
import type { Session } from './session.ts';

const BAD_PLACE = ['EISDIR', 'ENOTDIR', 'EEXIST', 'ENOENT', 'EACCES', 'EROFS', 'ENAMETOOLONG'];

export function saveReport(file: string, text: string): void {
  try {
    writeFileSync(inNewFolder(file), text);
  } catch (error) {
    if (!BAD_PLACE.includes(errorCode(error) ?? '')) throw error;
    throw new Refusal(`${file} cannot be written: ${errorMessage(error)}`, 'give --output another file name');
  }
}

/** A report that was written into the workspace must not make the tree another than the one it reports on. */
export function leaveOutOfTree({ workspace, cwd }: Session, file: string): void {
  const path = realpathSync(resolve(cwd, file));
  if (isWithin(workspace.root, path)) recordOutputs(workspace, [relative(workspace.root, path)]);
}
