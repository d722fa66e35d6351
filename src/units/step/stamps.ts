import { UsageError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Unit } from '../../core/unit.ts';
import { hashJson } from '../../os/digest.ts';
import { readFile, writeFile } from '../../repo/own-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { parseStep, printStep, type StepFile } from '../../syntax/step-file/step-file.ts';
import { parseStamps, type StepRecord, withoutRecord, withRecord } from './records.ts';

/** The titles of b3ubot's own records in §(0). */
export const STAMPS = {
  ratification: 'ENGINE RATIFICATION RECORD',
  execution: 'ENGINE EXECUTION RECORD',
  verification: 'ENGINE VERIFICATION RECORD',
  close: 'ENGINE CLOSE RECORD',
} as const;

export function readStep(workspace: Workspace, path: string): StepFile {
  const text = readFile(workspace, path, LIMITS.stepFileBytes);
  if (text !== undefined) return parseStep(path, text);
  throw new UsageError(
    `there is no step file ${path}`,
    'put it back, or give its unit up with: b3ubot close --abandon',
  );
}

/** `undefined` for a step that is missing or cannot be read, which is its own unit's trouble. */
export function findStep(workspace: Workspace, path: string): StepFile | undefined {
  try {
    return readStep(workspace, path);
  } catch (error) {
    if (error instanceof UsageError) return undefined;
    throw error;
  }
}

/** Writes one record in the unit's step, in place of any earlier one. With no fields, removes it. */
export function stamp(
  workspace: Workspace,
  unit: Unit,
  kind: keyof typeof STAMPS,
  fields?: Record<string, string>,
): void {
  if (unit.step === undefined) return;
  const step = readStep(workspace, unit.step);
  const title = STAMPS[kind];
  const text = printStep(
    fields ? withDigest(withRecord(step, { title, fields }), title) : withoutRecord(step, title),
  );
  if (text !== printStep(step)) writeFile(workspace, step.path, text);
}

function withDigest(step: StepFile, title: string): StepFile {
  // As they will be read back, which is on one line each.
  const fields = parseStamps(step).find((record) => record.title === title)?.fields ?? {};
  return withRecord(step, { title, fields: { ...fields, digest: digestStamp(step, { title, fields }) } });
}

/** Shows an edit to a stamp where no other record is at hand. The closing stamp's covers the others too. */
export function digestStamp(step: StepFile, { title, fields }: StepRecord): string {
  const earlier: string[] =
    title === STAMPS.close ? [STAMPS.ratification, STAMPS.execution, STAMPS.verification] : [];
  const covered = parseStamps(step).filter((record) => earlier.includes(record.title));
  return hashJson([title, { ...fields, digest: undefined }, covered]);
}

/** How a clone with no state of its own knows that a step is over. */
export function stampedEnd(step: StepFile): 'CLOSED' | 'ABANDONED' | undefined {
  const record = parseStamps(step).find(({ title }) => title === STAMPS.close);
  return record && (record.fields.state === 'ABANDONED' ? 'ABANDONED' : 'CLOSED');
}
