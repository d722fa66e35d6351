import { CONFIG_FILE, type Config, DEFAULT_MAX_REPAIRS } from '../../model/config.ts';
import type { Pass } from '../../model/gate-result.ts';
import {
  afterStop,
  type Conversation,
  decideStop,
  pinned,
  type StopMove,
} from '../../model/hooks/conversation.ts';
import type { Payload } from '../../model/hooks/payload.ts';
import { Fault } from '../../model/problem.ts';
import { count, listSome } from '../../model/text.ts';
import type { Unit } from '../../model/unit.ts';
import { isConversationDamaged, readConversation, updateConversation } from '../../store/conversations.ts';
import { chooseBase } from '../../workspace/base.ts';
import { type Snapshot, takeSnapshot } from '../../workspace/snapshot.ts';
import { check } from '../check.ts';
import { configOf, configText, configTextIn } from '../config.ts';
import { currentUnit } from '../find-unit.ts';
import type { Judgement } from '../result.ts';
import type { Session } from '../session.ts';
import { holdReason } from './hold.ts';

export type TurnEnd =
  /** The turn changed nothing. With `unjudged`, the tree holds earlier changes that no verdict covers. */
  | { kind: 'unchanged' | 'unjudged' }
  | { kind: 'held'; reason: string }
  | { kind: 'judged'; judgement: Judgement };

/** The agent wants to stop: judge its work, and send it back while that can help. */
export async function endTurn(session: Session, payload: Payload): Promise<TurnEnd> {
  const { workspace } = session;
  const snapshot = takeSnapshot(workspace);
  const unit = currentUnit(session);
  const known = conversationOf(session, payload, snapshot, unit);
  const start = known.start ?? (unit?.base ?? known.base).tree;
  if (snapshot.tree === start && (known.start !== undefined || snapshot.head || unit?.base))
    return endIdleTurn(session, payload, known, snapshot);

  const config = configOf(workspace, known.config);
  const gate = hookGates(config, unit);
  const checked = await check({ ...session, options: { gate } }, { base: known.base, config, snapshot });
  const [pass] = checked.passes as [Pass];
  const maxRepairs = config.max_repairs ?? DEFAULT_MAX_REPAIRS;
  const instruction = undefined;
  const leftConfig = configText(workspace) ?? '';

  const { conversation, decision } = updateConversation(
    workspace.home,
    payload.conversation,
    (before = known) => {
      const decision = decideStop(before, pass, maxRepairs, instruction);
      return { decision, conversation: { ...afterStop(before, pass, decision), leftConfig } };
    },
  );
  const reason = holdReason(session, { decision, pass, conversation, maxRepairs });
  if (reason) return { kind: 'held', reason };
  const judgement = finalJudgement(checked, decision, conversation);
  const caveats = [
    gate.length > 0 && `only hook.gates ran: ${listSome(gate)}`,
    leftConfig !== known.config && `the turn changed ${CONFIG_FILE}, and was judged by the one before`,
  ];
  const message = [judgement.message, ...caveats].filter(Boolean).join('; ');
  return { kind: 'judged', judgement: { ...judgement, message } };
}

/** Where no prompt hook has pinned anything, the work is all that came after `HEAD`, or after the unit's base. */
function conversationOf(
  { workspace }: Session,
  { conversation: id, isContinuing }: Payload,
  snapshot: Snapshot,
  unit: Unit | undefined,
): Conversation {
  const stored = readConversation(workspace.home, id);
  if (stored && (stored.start !== undefined || !stored.isVerified)) return stored;
  if (!stored && isContinuing && isConversationDamaged(workspace.home, id))
    throw new Fault('the count of this conversation is damaged', 'b3ubot check');
  const base = chooseBase(workspace, snapshot, undefined, {});
  const config = configTextIn(workspace, (unit?.base ?? base).tree) ?? configText(workspace) ?? '';
  const conversation = pinned({ base, config, branch: workspace.branch });
  return updateConversation(workspace.home, id, () => ({ conversation })).conversation;
}

function endIdleTurn(
  { workspace }: Session,
  payload: Payload,
  known: Conversation,
  { tree }: Snapshot,
): TurnEnd {
  const isVerified = known.isVerified || tree === known.base.tree || known.start === undefined;
  updateConversation(workspace.home, payload.conversation, (before = known) => ({
    conversation: { ...before, isVerified, told: tree },
  }));
  return { kind: isVerified || tree === known.told ? 'unchanged' : 'unjudged' };
}

/** `hook.gates` names the config's checks, of which a step may use only some, or none. */
function hookGates({ hook }: Config, unit: Unit | undefined): string[] {
  const names = hook?.gates ?? [];
  if (!unit) return names;
  const own = unit.ratification?.gates.flatMap(({ id, check }) => [id, check.name]) ?? [];
  return names.filter((name) => own.some((each) => each.toLowerCase() === name.toLowerCase()));
}

function finalJudgement(checked: Judgement, decision: StopMove, { held }: Conversation): Judgement {
  const { message, passes } = checked;
  switch (decision.move) {
    case 'escalate': {
      const why =
        held.length > 0 ? `the agent was sent back ${count(held.length, 'time')}` : 'no repair is allowed';
      return { ...checked, message: `${message}, and ${why}`, passes: [...held, ...passes], escalated: true };
    }
    case 'unreviewed':
      return {
        ...checked,
        outcome: 'needs_person',
        message: `${message}, but the review is not done`,
        next: 'b3ubot next',
      };
    default:
      return checked;
  }
}
