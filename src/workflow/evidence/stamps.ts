import { recordsOf } from '../../model/step/records.ts';
import type { Verification } from '../../store/verifications.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Flaw } from '../audit.ts';
import { readStep, STAMPS } from '../step.ts';
import { type Frozen, filesBeside, readFrozen } from './frozen.ts';

type Fields = Record<string, string>;

/** Whether a step's stamps have their rows: in the log, or, for a unit that has ended, in its frozen evidence. */
export function auditStamps(
  workspace: Workspace,
  step: string,
  log: readonly Verification[],
): { checked: number; flaws: Flaw[] } {
  const records = recordsOf(readStep(workspace, step));
  const titled = (title: string): Fields[] =>
    records.filter((record) => record.title === title).map(({ fields }) => fields);
  const [verified, closed] = [titled(STAMPS.verification), titled(STAMPS.close)];
  const frozen = closed.length > 0 ? readFrozen(workspace, step) : undefined;
  const messages = [
    ...verified.map((fields) => flawOfVerified(fields, [...log, ...(frozen?.rows ?? [])])),
    ...closed.map((fields) => flawOfClosed(fields, verified[0], frozen, filesBeside(step).evidence)),
  ];
  const flaws = messages.flatMap((message) => (message ? { place: step, message } : []));
  return { checked: messages.length, flaws };
}

function flawOfVerified(
  { gates = '', instance, tree, passes }: Fields,
  rows: readonly Verification[],
): string | undefined {
  const own = rows.filter(
    (row) => row.instance === instance && row.tree === tree && String(row.attempt) === passes,
  );
  if (own.length === 0) return 'it is stamped as verified, and no row here has that pass on that tree';
  const failed = own.find(({ verdict }) => verdict !== 'pass');
  if (failed) return `it is stamped as verified, and the row of ${failed.gate} says ${failed.verdict}`;
  const stamped = [...gates.matchAll(/(?:^|, )(\S+) T\d:/g)].map(([, id]) => id);
  const lacking = stamped.filter((id) => !own.some(({ gate }) => gate === id));
  return lacking.length > 0
    ? `it is stamped as verified, and there is no row for ${lacking.join(', ')}`
    : undefined;
}

function flawOfClosed(
  fields: Fields,
  verified: Fields | undefined,
  frozen: Frozen | undefined,
  file: string,
): string | undefined {
  const stamped = `it is stamped ${fields.state ?? 'CLOSED'}`;
  if (!frozen) return `${stamped}, and ${file} is missing or damaged`;
  if (frozen.digest !== fields.evidence) return `${file} is not the evidence that was stamped`;
  const { state, tree, step } = frozen.evidence;
  if (state !== fields.state) return `${stamped}, and its evidence says ${state}`;
  if (step === undefined || filesBeside(step).evidence !== file)
    return `${stamped}, with the evidence of ${step}`;
  if (state === 'ABANDONED' || (fields.tree === tree && verified?.tree === tree)) return undefined;
  return `${stamped}, and not as verified on the tree of its evidence`;
}
