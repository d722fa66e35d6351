import { posix } from 'node:path';

/** Whether `path`, read from the workspace's folder `from`, names something outside the workspace. */
export function leavesWorkspace(path: string, from = '.'): boolean {
  return /^(?:[/\\]|~(?:\/|$)|[a-z]:[/\\])/i.test(path) || posix.join(from, path).split('/')[0] === '..';
}

/** Whether a path is `top` itself, or inside it. Both are from the root. */
export function isUnder(top: string, path: string | undefined): boolean {
  return path !== undefined && `${path}/`.startsWith(`${top}/`);
}

export const LEDGER_FILE = 'end_to_end.md';
export const STEPS_FOLDER = 'steps';
export const STEP_ATTRIBUTES = `${STEPS_FOLDER}/.gitattributes`;
export const OWN_PLACES = [STEPS_FOLDER, LEDGER_FILE];

const STEP_OR_RECORD =
  /^steps\/step\.\d[^./]*\.(?:txt|diff|retro\.txt|evidence\.jsonl|(?:execution|verification|review)\.dag)$/i;

/** Step files, what b3ubot keeps beside them, and the ledger. None is part of a judged tree. */
export function isOwnFile(path: string): boolean {
  return STEP_OR_RECORD.test(path) || path === LEDGER_FILE || path === STEP_ATTRIBUTES || isReasonFile(path);
}

/** What `accept -m` leaves for a pull request. */
export function isReasonFile(path: string): boolean {
  return /^steps\/accepted\.[\da-f]{8}\.txt$/.test(path);
}

/** "7" for `steps/step.7.txt`. */
export function stepNumberOf(path: string): string | undefined {
  return /^step\.(\d[^.]*)\.txt$/i.exec(posix.basename(path))?.[1];
}

export function isInPackages(path: string): boolean {
  return /(?:^|\/)(?:node_modules|site-packages)\//.test(path);
}
