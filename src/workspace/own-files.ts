import { join } from 'node:path';
import { LEDGER_FILE } from '../model/ledger-table.ts';
import { stepNumberOf } from '../model/step/step-file.ts';
import { entryAt, listFolder } from '../system/files.ts';

export const STEPS_FOLDER = 'steps';
export const OWN_PLACES = [STEPS_FOLDER, LEDGER_FILE];

const STEP_OR_RECORD =
  /^steps\/step\.\d[^./]*\.(?:txt|diff|retro\.txt|evidence\.jsonl|(?:execution|verification|review)\.dag)$/i;

/** Step files, what b3ubot keeps beside them, and the ledger. None is part of a judged tree. */
export function isOwnFile(path: string): boolean {
  return STEP_OR_RECORD.test(path) || path === LEDGER_FILE;
}

export function ownFilesIn(root: string): string[] {
  const steps = listFolder(join(root, STEPS_FOLDER))
    .flatMap((entry) => (entry.isDirectory() ? [] : `${STEPS_FOLDER}/${entry.name}`))
    .filter(isOwnFile);
  return [...steps, ...(entryAt(join(root, LEDGER_FILE)) ? [LEDGER_FILE] : [])];
}

/** In the order of their numbers. */
export function stepFilesIn(root: string): string[] {
  return listFolder(join(root, STEPS_FOLDER))
    .flatMap(({ name }) => (stepNumberOf(name) === undefined ? [] : `${STEPS_FOLDER}/${name}`))
    .sort((a, b) => a.localeCompare(b, 'en', { numeric: true }));
}
