import type { ReviewRuling } from '../../core/review.ts';
import { oneLine } from '../../core/source-text.ts';
import type { State } from '../../core/states.ts';
import type { Unit } from '../../core/unit.ts';
import { hashJson } from '../../os/digest.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { describeClearance } from '../../review/record.ts';
import { readReviews } from '../../review/store.ts';
import type { StepFile } from '../../syntax/step-file/step-file.ts';
import { type Frozen, filesBeside } from '../../units/evidence/frozen.ts';
import { frozenText, type StepRecord } from '../../units/step/records.ts';
import { STAMPS, stampedEnd } from '../../units/step/stamps.ts';

/** What happened to a unit, from its frozen evidence or from this machine's records. */
export interface History extends Pick<Unit, 'instance' | 'moves' | 'passes' | 'repairs' | 'base'> {
  stepHash?: string;
  checksHash?: string;
  answers?: readonly { id: string; answer: string }[];
  /** Every file that the work touched. Only frozen evidence knows them. */
  files?: readonly string[];
  rulings: readonly ReviewRuling[];
  wasReviewed: boolean;
}

/** The value that each field must have, or a test of it. `undefined` is a field that must be absent. */
type Expected = Record<string, string | undefined | ((value: string) => boolean)>;

const ANY = (): boolean => true;
/** A stamp is written just before its move. */
const LONGEST_WRITE_MS = 60_000;

export function readHistory(
  { home }: Workspace,
  step: StepFile,
  frozen: Frozen | undefined,
  units: readonly Unit[],
): History | undefined {
  if (frozen) {
    const { evidence } = frozen;
    const edits = [evidence, ...evidence.changes, ...evidence.edits].flatMap(({ files }) => files);
    return {
      ...evidence,
      stepHash: evidence.step_hash,
      checksHash: units.find(({ instance }) => instance === evidence.instance)?.ratification?.checks_hash,
      answers: evidence.plan?.answers,
      files: evidence.state === 'CLOSED' ? edits.map(({ path }) => path) : undefined,
      rulings: evidence.review?.history ?? [],
      wasReviewed: evidence.state === 'CLOSED' && (evidence.review?.mode ?? 'off') !== 'off',
    };
  }
  const unit = stampedEnd(step) ? undefined : units.findLast((each) => each.step === step.path);
  if (!unit?.ratification) return undefined;
  const { step_hash, checks_hash, answers } = unit.ratification;
  const rulings =
    readReviews(home, unit.branch, unit.id).find(({ instance }) => instance === unit.instance)?.history ?? [];
  const wasReviewed = rulings.at(-1)?.verdict === 'override';
  return { ...unit, stepHash: step_hash, checksHash: checks_hash, answers, rulings, wasReviewed };
}

/** The fields that are false, missing or made up. With no history, only the step itself can speak. */
export function findWrongFields(
  step: StepFile,
  { title, fields }: StepRecord,
  history: History | undefined,
): string[] {
  if (!history)
    return title === STAMPS.ratification && !stampedEnd(step) && fields.step !== hashJson(frozenText(step))
      ? ['step']
      : [];
  const expected: Expected = { ...expectFields(step, { title, fields }, history), digest: ANY };
  return Object.keys({ ...expected, ...fields }).filter((key) => {
    const [wanted, value] = [expected[key], fields[key]];
    return typeof wanted === 'function' ? !wanted(value ?? '') : value !== (wanted && oneLine(wanted).trim());
  });
}

function expectFields(step: StepFile, { title, fields }: StepRecord, history: History): Expected {
  const { moves, base, answers } = history;
  switch (title) {
    case STAMPS.ratification:
      return {
        ...Object.fromEntries(answers?.map(({ id, answer }) => [id, answer]) ?? Object.entries(fields)),
        at: (at) => findMove(history, 'RATIFIED', at) !== undefined,
        base: base?.tree,
        step: history.stepHash,
        checks: history.checksHash ?? ((hash) => /^[\da-f]{24}$/.test(hash)),
      };
    case STAMPS.execution:
      return expectExecution(fields, history);
    case STAMPS.verification:
      return expectVerification(fields, history);
    default:
      // Its state, tree and evidence are held against the frozen file itself.
      return {
        state: ANY,
        evidence: ANY,
        tree: fields.state === 'CLOSED' ? ANY : undefined,
        at: moves.at(-1)?.at,
        retro: filesBeside(step.path).retro,
      };
  }
}

function expectExecution({ at = '', digest }: StepRecord['fields'], history: History): Expected {
  const move = findMove(history, 'VERIFYING', at);
  const isLast = move === history.moves.findLast(({ to }) => to === 'VERIFYING' || to === 'EXECUTING');
  const { files } = history;
  return {
    at: () => move !== undefined,
    by: (by) => move === undefined || (by !== '' && move.reason.includes(` ${by} `)),
    // Which files had changed at that moment is on no other record, so the digest answers for them.
    files: (list) =>
      digest !== undefined || !files || files.some((path) => `, ${list}, `.includes(`, ${path}, `)),
    repairs: isLast
      ? String(history.repairs)
      : (amount) => /^\d+$/.test(amount) && Number(amount) <= history.repairs,
  };
}

function expectVerification({ review }: StepRecord['fields'], history: History): Expected {
  const { passes, rulings } = history;
  const pass = passes.at(-1);
  const gates = pass?.gates ?? [];
  const ruling = rulings.findLast(({ tree }) => tree === pass?.tree);
  const notes = gates.flatMap(({ id, notes }) => notes.map((note) => oneLine(`${id} ${note}`)));
  return {
    gates: gates.map(({ id, tier, check, verdict }) => `${id} ${tier}:${check} ${verdict}`).join(', '),
    passes: String(passes.length),
    repairs: String(history.repairs),
    tree: pass?.tree,
    base: pass?.base.tree,
    instance: history.instance,
    at: (at) => at >= (pass?.finished_at ?? '') && findMove(history, 'RETRO', at) !== undefined,
    review: ruling && (review !== undefined || history.wasReviewed) ? describeClearance(ruling) : undefined,
    // An oracle's notes are not frozen.
    notes: gates.some(({ tier }) => tier === 'T3')
      ? (text) => notes.every((note) => text.includes(note))
      : notes.join('; ') || undefined,
  };
}

/** The move that followed a stamp of this time. */
function findMove({ moves }: History, to: State, at: string): Unit['moves'][number] | undefined {
  if (new Date(at).toJSON() !== at) return undefined;
  return moves.find((move, index) => {
    const wait = Date.parse(move.at) - Date.parse(at);
    return move.to === to && wait >= 0 && wait < LONGEST_WRITE_MS && at >= (moves[index - 1]?.at ?? '');
  });
}
