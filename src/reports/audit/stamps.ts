import type { Unit } from '../../core/unit.ts';
import { hashJson } from '../../os/digest.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { VerificationRow } from '../../store/verifications.ts';
import type { StepFile } from '../../syntax/step-file/step-file.ts';
import { type Frozen, filesBeside, readFrozen } from '../../units/evidence/frozen.ts';
import { frozenText, parseStamps } from '../../units/step/records.ts';
import { digestStamp, readStep, STAMPS } from '../../units/step/stamps.ts';
import type { Flaw } from './chain.ts';
import { findWrongFields, readHistory } from './stamp-fields.ts';

type Fields = Record<string, string>;

/** Whether a step's stamps have their rows: in the log, or, for a unit that has ended, in its frozen evidence. */
export function auditStamps(
  workspace: Workspace,
  path: string,
  log: readonly VerificationRow[],
  units: readonly Unit[],
): { checked: number; flaws: Flaw[] } {
  const step = readStep(workspace, path);
  const [verified, closed] = [findStamps(step, STAMPS.verification), findStamps(step, STAMPS.close)];
  const frozen = closed.length > 0 ? readFrozen(workspace, path) : undefined;
  const messages = [
    ...verified.map((fields) => findVerificationFlaw(fields, [...log, ...(frozen?.rows ?? [])])),
    ...closed.map((fields) => findEvidenceFlaw(step, fields, frozen) ?? findCloseFlaw(step, fields, frozen)),
  ];
  const titles: string[] = Object.values(STAMPS);
  const stamps = parseStamps(step).filter(({ title }) => titles.includes(title));
  const history = readHistory(workspace, step, frozen, units);
  const edits = stamps.map((stamp) => {
    const wrong = findWrongFields(step, stamp, history);
    if (wrong.length > 0) return `its ${stamp.title} does not say what happened, in: ${wrong.join(', ')}`;
    const { digest } = stamp.fields;
    // A stamp may have no digest, unless an earlier one has.
    const earlier = stamps.filter(({ title }) => titles.indexOf(title) < titles.indexOf(stamp.title));
    const isIntact =
      digest === undefined
        ? earlier.every(({ fields }) => !fields.digest)
        : digest === digestStamp(step, stamp);
    return isIntact ? undefined : `its ${stamp.title} does not match its digest, so a stamp was edited`;
  });
  const lacking =
    frozen?.evidence.state === 'CLOSED' ? titles.filter((title) => findStamps(step, title).length === 0) : [];
  // What follows from the first flaw would only repeat it.
  const found = messages.some(Boolean)
    ? messages
    : [edits.find(Boolean) ?? (lacking[0] && `it is stamped CLOSED, and its ${lacking[0]} is gone`)];
  const flaws = found.flatMap((message) => (message ? { place: path, message } : []));
  return { checked: messages.length, flaws };
}

export function findStamps(step: StepFile, title: string): Fields[] {
  return parseStamps(step).flatMap((record) => (record.title === title ? [record.fields] : []));
}

/** Whether the frozen evidence is what the closing stamp vouches for. */
export function findEvidenceFlaw(
  step: StepFile,
  closed: Fields,
  frozen: Frozen | undefined,
): string | undefined {
  const file = filesBeside(step.path).evidence;
  if (!frozen) return `it is stamped ${closed.state ?? 'CLOSED'}, and ${file} is missing or damaged`;
  if (frozen.digest !== closed.evidence) return `${file} is not the evidence that was stamped`;
  const { state } = frozen.evidence;
  return state === closed.state ? undefined : `it is stamped ${closed.state}, and its evidence says ${state}`;
}

function findCloseFlaw(step: StepFile, closed: Fields, frozen: Frozen | undefined): string | undefined {
  if (frozen?.evidence.state !== 'CLOSED') return undefined;
  const { tree, step_hash } = frozen.evidence;
  if (hashJson(frozenText(step)) !== step_hash)
    return 'it is stamped CLOSED, and is not the step that was ratified';
  const [verified] = findStamps(step, STAMPS.verification);
  if (closed.tree === tree && verified?.tree === tree) return undefined;
  return 'it is stamped CLOSED, and not as verified on the tree of its evidence';
}

function findVerificationFlaw(
  { gates = '', instance, tree, passes }: Fields,
  rows: readonly VerificationRow[],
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
