import { join } from 'node:path';
import { LEDGER_FILE } from '../model/ledger-table.ts';
import { stepNumberOf } from '../model/step/step-file.ts';
import { entryAt, filesUnder, listFolder } from '../system/files.ts';

export const STEPS_FOLDER = 'steps';
export const OWN_PLACES = [STEPS_FOLDER, LEDGER_FILE];

/** Step files, what b3ubot keeps beside them, and the ledger. None is part of a judged tree. */
export function isOwnFile(path: string): boolean {
  return /^steps\/step\.\d/i.test(path) || path === LEDGER_FILE;
}

export function ownFilesIn(root: string): string[] {
  const steps = listFolder(join(root, STEPS_FOLDER)).flatMap((entry) => {
    const path = `${STEPS_FOLDER}/${entry.name}`;
    if (!isOwnFile(path)) return [];
    return entry.isDirectory() ? [...filesUnder(root, path)] : path;
  });
  return [...steps, ...(entryAt(join(root, LEDGER_FILE)) ? [LEDGER_FILE] : [])];
}

/** In the order of their numbers. */
export function stepFilesIn(root: string): string[] {
  return listFolder(join(root, STEPS_FOLDER))
    .flatMap(({ name }) => (stepNumberOf(name) === undefined ? [] : `${STEPS_FOLDER}/${name}`))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}
