import { isInPackages } from '../core/paths.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Session } from '../session/session.ts';
import { currentUnit } from '../units/find-unit.ts';
import type { HookCall } from './call.ts';
import type { Conversation } from './conversation.ts';
import { saveConversation } from './conversation-store.ts';
import type { Mark } from './journal.ts';
import { appendJournal, readJournal, toolCallsBy } from './journal.ts';
import type { Judgement } from './judge.ts';
import { recordLostWork } from './snapshots/save.ts';
import type { Turn } from './turn.ts';
import { joinTurn, loadConversation, markNow } from './turn.ts';

export type TurnEnd =
  /** The turn changed nothing. With `unjudged`, the tree holds earlier changes that no verdict covers. */
  | { kind: 'unchanged' | 'unjudged' }
  /** A background task is still at work on it. */
  | { kind: 'waiting' }
  | Judgement;

/** How a turn ended in one checkout. */
export interface StopResult {
  end: TurnEnd;
  /** The files in which the person's uncommitted work is gone. */
  lost: string[];
  /** The branches on which the agent left commits that nothing has judged. */
  leftBranches: string[];
}

/** The agent wants to stop: judge its work in one of the turn's checkouts, and send it back while that can help. */
export async function endTurn(
  session: Session,
  call: HookCall,
  turn: Turn | undefined,
  roots: readonly string[],
  mayRetry = true,
): Promise<StopResult> {
  const { workspace } = session;
  const { conversation: id, isWaiting } = call.payload;
  if (turn) await joinTurn(workspace, call, turn, false);
  const snapshot = await takeSnapshot(workspace);
  const unit = currentUnit(session);
  const before = await loadConversation(workspace, call.payload, snapshot, unit);
  const mark = markNow(workspace, snapshot);
  const known = { ...(await follow(workspace, before, mark, id, roots)), branch: workspace.branch };
  const calls = toolCallsBy(readJournal(workspace.home, (before.mark ?? mark).at), id);
  const save = (conversation: Conversation): void => saveConversation(workspace.home, id, conversation);

  appendJournal(workspace.home, { by: id, mark, isStop: true });

  // With no prompt hook, no unit and no commit, nothing says what the tree was before.
  const start = known.start ?? unit?.base?.tree ?? (known.head && known.base.tree);
  const editsPackages = calls.some(({ paths }) => paths.some(isInPackages));
  const isIdle = snapshot.tree === start && known.held.length === 0 && !editsPackages;
  // If the gates are put off or cut short, the work is still owed.
  if (isWaiting || !isIdle) save({ ...known, isVerified: false, isOpen: true });
  if (isWaiting) return { end: { kind: isIdle ? 'unchanged' : 'waiting' }, lost: [], leftBranches: [] };
  const lost = await recordLostWork(workspace, id, known, snapshot.tree);
  const hasCommits = Object.keys(known.ownCommits ?? {}).length > 0 && before.mark?.reflog !== mark.reflog;
  const leftBranches = hasCommits
    ? await (await import('./commits.ts')).listLeftBranches(workspace, known)
    : [];
  if (isIdle) {
    const isClear = known.start === undefined || snapshot.tree === known.base.tree;
    const isVerified = known.isVerified || (isClear && Object.keys(known.editedPackages ?? {}).length === 0);
    save({ ...known, isVerified, isOpen: false, told: snapshot.tree });
    return {
      end: { kind: isVerified || snapshot.tree === known.told ? 'unchanged' : 'unjudged' },
      lost,
      leftBranches,
    };
  }
  const { judgeTurn } = await import('./judge.ts');
  const { end, conversation } = await judgeTurn(session, {
    known,
    snapshot,
    unit,
    calls,
    isAlone: roots.length === 1,
  });
  // Another conversation's edit may have come into the pass while the gates ran.
  const hasDrifted = end.kind === 'held' && conversation.asked !== snapshot.tree;
  if (hasDrifted && mayRetry && readJournal(workspace.home, mark.at).some(({ by }) => by !== id))
    return endTurn(session, call, turn, roots, false);
  save(conversation);
  return { end, lost, leftBranches };
}

/** A checkout that has not changed needs no code loaded to say whose the change is. */
async function follow(
  workspace: Workspace,
  before: Conversation,
  mark: Mark,
  id: string,
  visited: readonly string[],
): Promise<Conversation> {
  const { tree, head, reflog } = before.mark ?? mark;
  if (tree === mark.tree && head === mark.head && reflog === mark.reflog) return { ...before, mark };
  const { catchUp } = await import('./attribution.ts');
  return catchUp(workspace, before, mark, { id, visited, isBetweenTurns: false });
}
