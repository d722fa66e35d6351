import type { Config } from '../core/config/schema.ts';
import { DEFAULT_MAX_REPAIRS } from '../core/config/schema.ts';
import type { Pass } from '../core/gate-result.ts';
import { gatesLeftOut, listWeakenings, passOutcome } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import type { Unit } from '../core/unit.ts';
import { hashJson } from '../os/digest.ts';
import { findEditedPackages } from '../repo/package-edits.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import { readChanges } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { isReviewed } from '../review/due.ts';
import type { ReviewHold } from '../review/hold.ts';
import { loadConfigText, readConfigText } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { unitClosedOn } from '../units/find-unit.ts';
import { resolveTarget } from '../units/target.ts';
import { check, checkResult } from '../verify/check.ts';
import { workspaceGates } from '../verify/gates.ts';
import { needsEdit, nextAction } from '../verify/next-action.ts';
import type { Target } from '../verify/target.ts';
import { namedUnit } from '../verify/target.ts';
import { withPendingMerge } from './attribution.ts';
import type { Conversation } from './conversation.ts';
import { afterStop, decideStop } from './conversation.ts';
import type { ToolCall } from './journal.ts';
import { isTestFirst, targetMatcher } from './targets.ts';
import { recordHookVerdict } from './tool-use/push.ts';
import { holdReason, lastWord } from './verdict.ts';

export type Judgement =
  | { kind: 'held'; reason: string }
  | { kind: 'judged'; judgement: VerifyResult }
  /** One of several checkouts has no checks. */
  | { kind: 'skipped' };

interface Work {
  known: Conversation;
  snapshot: Snapshot;
  unit: Unit | undefined;
  /** The agent's tool calls since the last prompt or stop. */
  calls: readonly ToolCall[];
  /** Whether this is the turn's only checkout. */
  isAlone: boolean;
}

/** Runs the gates on a turn that changed something, and decides what follows. */
export async function judgeTurn(
  session: Session,
  work: Work,
): Promise<{ end: Judgement; conversation: Conversation }> {
  const { workspace } = session;
  const { snapshot, unit } = work;
  const pins = await withPendingMerge(workspace, work.known);
  const config = loadConfigText(workspace, pins.config);
  const hasGates = (tree: string): boolean => workspaceGates(workspace, config, tree).length > 0;
  if (!work.isAlone && !unit && ![snapshot.tree, pins.base.tree].some(hasGates))
    return { end: { kind: 'skipped' }, conversation: { ...work.known, isVerified: true, isOpen: false } };

  const known = {
    ...work.known,
    editedPackages: await findEditedPackages(workspace, pins.turn, pins.editedPackages),
  };
  const target = withHookPolicy(
    await resolveTarget(session, unit, { base: pins.base, config, snapshot }),
    pins,
  );
  const isUnchanged = known.asked === snapshot.tree;
  // What is installed or ignored may be the repair, though no tree shows it.
  const mayDiffer = work.calls.some(({ installs, paths }) => installs || paths.length > 0);
  const repeated = isUnchanged && !mayDiffer ? known.held.at(-1) : undefined;
  const gate = hookGates(config, unit);
  const checked = repeated
    ? checkResult(session, target, repeated)
    : await check({ ...session, options: { gate, stopsAtRed: true } }, target);
  const [pass] = checked.passes as [Pass];
  const review = await readReviewHold(session, target, pass);
  const facts = {
    pass,
    review,
    isUnchanged,
    maxRepairs: config.max_repairs ?? DEFAULT_MAX_REPAIRS,
    isTestFirst: isTestFirst(workspace, pins, pass, target.oldFailures?.isTarget),
    isBlameless: unit !== undefined && isWeakenedByOthers(workspace, pins, pass),
  };
  const move = repeated ? 'gave-up' : decideStop(known, facts);
  const onDisk = readConfigText(workspace) ?? '';
  const conversation = {
    ...afterStop(known, facts, move),
    leftConfig: needsEdit(nextAction(pass)) ? onDisk : undefined,
  };
  if (move === 'unverified' && owesNothing(conversation, pass, config)) conversation.isVerified = true;
  const stop = { ...facts, move, conversation, head: snapshot.head, isConfigEdited: onDisk !== pins.config };

  const isWholeGreen = move === 'green' && gatesLeftOut(pass).length === 0;
  recordHookVerdict(workspace, unit, pass.tree, isWholeGreen);
  const reason = holdReason(session, stop);
  if (reason) return { end: { kind: 'held', reason }, conversation };
  const mayAdvance = isWholeGreen && unit && !stop.isConfigEdited && !isReviewed(config);
  const advanced = mayAdvance
    ? await (await import('../units/adopt-pass.ts')).adoptPass(session, unit, pass)
    : undefined;
  return { end: { kind: 'judged', judgement: lastWord(checked, stop, advanced) }, conversation };
}

/** An open unit has its own rules for old failures. */
function withHookPolicy(target: Target, conversation: Conversation): Target {
  const { start, head, promised, message } = conversation;
  const heldTo = promised ? [promised] : [];
  if (namedUnit(target) || (start ?? head) === undefined) return { ...target, heldTo };
  const mode = target.config.hook?.inherited ?? 'report';
  const key = hashJson([conversation.committed, start, message]);
  return {
    ...target,
    heldTo,
    oldFailures: { mode, key, isTarget: targetMatcher(target.workspace, conversation) },
  };
}

/** `hook.gates` names the config's checks, of which a step may use only some. With none of them, all its gates run. */
function hookGates({ hook }: Config, unit: Unit | undefined): string[] {
  const names = hook?.gates ?? [];
  if (!unit) return names;
  const own = unit.ratification?.gates.flatMap(({ id, check }) => [id, check.name]) ?? [];
  return names.filter((name) => own.some((each) => each.toLowerCase() === name.toLowerCase()));
}

async function readReviewHold(session: Session, target: Target, pass: Pass): Promise<ReviewHold | undefined> {
  const unit = namedUnit(target);
  if (passOutcome(pass) !== 'green' || !isReviewed(target.config)) return undefined;
  if (!unit && unitClosedOn(session.workspace, pass.tree)) return undefined;
  return (await import('../review/hold.ts')).reviewHold(session, { ...target, unit, tree: pass.tree });
}

function isWeakenedByOthers(workspace: Workspace, { base, start }: Conversation, pass: Pass): boolean {
  if (start === undefined) return false;
  const own = readChanges(workspace, base.tree, pass.tree).map(({ path }) => path);
  return listWeakenings(pass).every(
    ({ edits }) => edits.length > 0 && !edits.some((path) => own.includes(path)),
  );
}

/** Only old failures are left. The next turn starts from here, so that what this one mended stays mended. */
function owesNothing({ editedPackages = {} }: Conversation, pass: Pass, config: Config): boolean {
  const isClear = pass.gates.every(
    ({ verdict, remedy }) => verdict === 'pass' || (verdict === 'inherited' && !remedy),
  );
  return isClear && !isReviewed(config) && Object.keys(editedPackages).length === 0;
}
