import { type Config, DEFAULT_MAX_REPAIRS } from '../core/config/schema.ts';
import { type Pass, passOutcome } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import type { Unit } from '../core/unit.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { isReviewed } from '../review/due.ts';
import { loadConfigText, readConfigText } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { currentUnit, unitClosedOn } from '../units/find-unit.ts';
import { resolveTarget } from '../units/target.ts';
import { check } from '../verify/check.ts';
import { needsEdit, nextAction } from '../verify/next-action.ts';
import { afterStop, type Conversation, decideStop } from './conversation.ts';
import { updateConversation } from './conversation-store.ts';
import { conversationAtStop } from './pin.ts';
import type { Payload } from './protocol.ts';
import { holdReason, lastWord } from './verdict.ts';

export type TurnEnd =
  /** The turn changed nothing. With `unjudged`, the tree holds earlier changes that no verdict covers. */
  | { kind: 'unchanged' | 'unjudged' }
  | { kind: 'held'; reason: string }
  | { kind: 'judged'; judgement: VerifyResult };

/** The agent wants to stop: judge its work, and send it back while that can help. */
export async function endTurn(session: Session, payload: Payload): Promise<TurnEnd> {
  const { workspace } = session;
  const snapshot = await takeSnapshot(workspace);
  const unit = currentUnit(session);
  const known = await conversationAtStop(workspace, payload, snapshot, unit);
  // With no prompt hook, no unit and no commit, nothing says what the tree was before.
  const start = known.start ?? unit?.base?.tree ?? (known.head && known.base.tree);
  if (snapshot.tree === start) return endIdleTurn(session, payload, known, start);

  const config = loadConfigText(workspace, known.config);
  const gate = hookGates(config, unit);
  const target = await resolveTarget(session, unit, { base: known.base, config, snapshot });
  const checked = await check({ ...session, options: { gate } }, target);
  const [pass] = checked.passes as [Pass];
  const review =
    passOutcome(pass) === 'green' && isReviewed(config) && (unit || !unitClosedOn(workspace, pass.tree))
      ? (await import('../review/hold.ts')).reviewHold(session, { ...target, unit, tree: pass.tree })
      : undefined;
  const maxRepairs = config.max_repairs ?? DEFAULT_MAX_REPAIRS;
  const onDisk = readConfigText(workspace) ?? '';
  const leftConfig = needsEdit(nextAction(pass)) ? onDisk : undefined;

  const counted = updateConversation(workspace.home, payload.conversation, (before = known) => {
    const move = decideStop(before, pass, maxRepairs, review);
    return { move, conversation: { ...afterStop(before, pass, move, review), leftConfig } };
  });
  const stop = {
    ...counted,
    pass,
    review,
    maxRepairs,
    head: snapshot.head,
    isConfigEdited: onDisk !== known.config,
  };
  const reason = holdReason(session, stop);
  return reason ? { kind: 'held', reason } : { kind: 'judged', judgement: lastWord(checked, stop) };
}

function endIdleTurn({ workspace }: Session, payload: Payload, known: Conversation, tree: string): TurnEnd {
  const isVerified = known.isVerified || known.start === undefined || tree === known.base.tree;
  updateConversation(workspace.home, payload.conversation, (before = known) => ({
    conversation: { ...before, isVerified, told: tree },
  }));
  return { kind: isVerified || tree === known.told ? 'unchanged' : 'unjudged' };
}

/** `hook.gates` names the config's checks, of which a step may use only some. With none of them, all its gates run. */
function hookGates({ hook }: Config, unit: Unit | undefined): string[] {
  const names = hook?.gates ?? [];
  if (!unit) return names;
  const own = unit.ratification?.gates.flatMap(({ id, check }) => [id, check.name]) ?? [];
  return names.filter((name) => own.some((each) => each.toLowerCase() === name.toLowerCase()));
}
