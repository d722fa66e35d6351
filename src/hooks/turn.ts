import { dirname, join } from 'node:path';
import { EnvironmentError } from '../core/errors.ts';
import { LIMITS } from '../core/limits.ts';
import { maskFor, secretValues } from '../core/secrets/mask.ts';
import { firstLine } from '../core/text.ts';
import type { Unit } from '../core/unit.ts';
import { readStats, remove } from '../os/files.ts';
import { chooseBase, readCommitTree } from '../repo/base.ts';
import type { Checkout } from '../repo/checkouts.ts';
import { findCheckout, listEnclosingCheckouts, listWorktrees, wasCreatedSince } from '../repo/checkouts.ts';
import { isSince, readReflog, readReflogSize } from '../repo/reflog.ts';
import { processScratch } from '../repo/scratch/area.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import { locateWorkspace } from '../repo/workspace.ts';
import { readConfigText, readTreeConfigText } from '../session/config.ts';
import type { HookCall } from './call.ts';
import { checkoutHome, findProject, findRelatedCheckout } from './call.ts';
import type { Conversation } from './conversation.ts';
import { afterPrompt, baseBeforeAgent, owesWork, pinned } from './conversation.ts';
import {
  isConversationDamaged,
  readConversation,
  saveConversation,
  updateConversation,
} from './conversation-store.ts';
import type { Mark } from './journal.ts';
import { appendJournal, readJournal, readLastRow, toolCallsBy } from './journal.ts';
import type { Payload } from './protocol.ts';
import { recordLostWork, saveSnapshot } from './snapshots/save.ts';

/** A message of the person's, and the work that follows it. */
export interface Turn {
  id: string;
  at: number;
  message: string;
  /** The checkout in which the person spoke, and the roots of the others that the agent has worked in. */
  origin: Checkout;
  visited: string[];
}

export function markNow({ repository }: Workspace, { takenAt, tree, head }: Snapshot): Mark {
  return { at: takenAt, tree, head, reflog: readReflogSize(repository?.gitDir) };
}

/** The latest turn of a call's conversation, from whichever worktree or nested repository the call comes. */
export function findTurn(call: HookCall): Turn | undefined {
  const id = call.payload.conversation;
  const near = [findProject(call), ...listEnclosingCheckouts(call.cwd)];
  const checkouts = new Map([...near, ...near.flatMap(listWorktrees)].map((each) => [each.root, each]));
  const turns = [...checkouts.values()].flatMap((origin) => {
    const { turn, message = '', visited } = readConversation(checkoutHome(origin, call), id) ?? {};
    return turn && visited ? { id, at: turn, message, origin, visited } : [];
  });
  return turns.sort((a, b) => a.at - b.at).at(-1);
}

/** The person has spoken: the tree and the config as they stand will judge what the agent does next. */
export async function beginTurn(workspace: Workspace, call: HookCall): Promise<void> {
  const { conversation: id, prompt } = call.payload;
  const message = maskFor(secretValues(call.shell))(prompt.slice(0, LIMITS.messageCharacters));
  const last = findTurn(call);
  const unfinished = (last ? [last.origin.root, ...last.visited] : []).filter(
    (root) =>
      root !== workspace.root &&
      readStats(root) &&
      readConversation(checkoutHome(findCheckout(root), call), id)?.isOpen,
  );
  const turn = { id, at: Date.now(), message, origin: findCheckout(workspace.root), visited: unfinished };
  await pinTurn(workspace, turn, await takeSnapshot(workspace));
  for (const root of unfinished)
    await withWorkspace(root, call, async (other) => pinTurn(other, turn, await takeSnapshot(other)));
}

/** For a checkout that is looked at, with no gate run in it. */
export async function withWorkspace<T>(
  root: string,
  { shell }: HookCall,
  use: (workspace: Workspace) => Promise<T>,
): Promise<T> {
  const workspace = await locateWorkspace(root, shell.B3UBOT_HOME);
  try {
    return await use(workspace);
  } finally {
    remove(processScratch(workspace));
  }
}

/** Pins a checkout before the turn has done anything in it, and saves the person's work there. */
async function pinTurn(workspace: Workspace, turn: Turn, snapshot: Snapshot): Promise<void> {
  const { home, branch, root } = workspace;
  const { id, at, message, origin, visited } = turn;
  const { tree, head } = snapshot;
  const mark = markNow(workspace, snapshot);
  let before = readConversation(home, id);
  let committed = head;
  if (owesWork(before, branch) && before.mark) {
    // A target stays one when it is the agent that has committed it.
    if (before.mark.head === head) committed = before.committed;
    const { catchUp } = await import('./attribution.ts');
    before = await catchUp(workspace, before, mark, { id, visited, isBetweenTurns: !before.isOpen });
    if (before.isOpen) await recordLostWork(workspace, id, before, tree);
  }
  const config = readConfigText(workspace) ?? '';
  const now = {
    base: baseBeforeAgent(tree),
    head,
    config,
    branch,
    start: tree,
    committed,
    turn: at,
    message,
    mark,
  };
  saveConversation(home, id, {
    ...afterPrompt(before, now),
    visited: root === origin.root ? visited : undefined,
  });
  appendJournal(home, { by: id, mark });
  await saveSnapshot(workspace, snapshot, {
    reason: 'prompt',
    label: firstLine(message, 60),
    conversation: id,
  });
}

/** A checkout that the agent made, or reached unseen, is judged from the commit at which the turn found it. */
async function pinAfterTheFact(workspace: Workspace, turn: Turn, snapshot: Snapshot): Promise<void> {
  const first = readReflog(workspace.repository?.gitDir).find((move) => isSince(move, turn.at));
  const head = first ? (first.from ?? first.to) : snapshot.head;
  const tree = head ? await readCommitTree(workspace, head) : snapshot.tree;
  const config = readTreeConfigText(workspace, tree) ?? readConfigText(workspace) ?? '';
  const { branch } = workspace;
  const { at, message } = turn;
  const pin = {
    base: baseBeforeAgent(tree),
    head,
    config,
    branch,
    start: tree,
    committed: head,
    turn: at,
    message,
  };
  saveConversation(workspace.home, turn.id, pinned({ ...pin, mark: { at, tree, head } }));
}

/** Makes a checkout part of the turn, unless it is already. `isUntouched` if no tool has yet run in it. */
export async function joinTurn(
  workspace: Workspace,
  call: HookCall,
  turn: Turn,
  isUntouched: boolean,
): Promise<void> {
  const { home, root } = workspace;
  if (readConversation(home, turn.id)?.turn === turn.at) return;
  const isAsFound = isUntouched && !wasCreatedSince(findCheckout(root), turn.at);
  await (isAsFound ? pinTurn : pinAfterTheFact)(workspace, turn, await takeSnapshot(workspace));
  updateConversation(checkoutHome(turn.origin, call), turn.id, (origin) => ({
    ...origin,
    visited: [...new Set([...(origin.visited ?? []), root])],
  }));
}

/** The roots of the checkouts that a turn may have changed, its origin first. */
export function listTouchedRoots(call: HookCall, { id, at, origin, visited }: Turn): string[] {
  const calls = toolCallsBy(readJournal(checkoutHome(origin, call), at), id);
  const named = new Set(calls.flatMap(({ paths, runsIn }) => [...paths.map(dirname), ...runsIn]));
  const isAnothers = (checkout: Checkout): boolean =>
    (readLastRow(checkoutHome(checkout, call))?.by ?? id) !== id;
  const created = [
    ...[...named].map((folder) => findCheckout(join(origin.root, folder))),
    ...(calls.some(({ runsIn }) => runsIn.length > 0) ? listWorktrees(origin) : []),
  ].filter((checkout) => wasCreatedSince(checkout, at) && !isAnothers(checkout));
  const current = findRelatedCheckout(origin, call.cwd) ?? origin;
  return [...new Set([origin.root, ...visited, ...[...created, current].map(({ root }) => root)])].filter(
    (root) => root === origin.root || readStats(join(root, '.git')),
  );
}

/** Where no prompt hook has pinned anything, the work is all that came after `HEAD`, or after the unit's base. */
export async function loadConversation(
  workspace: Workspace,
  { conversation: id, isContinuing }: Payload,
  snapshot: Snapshot,
  unit: Unit | undefined,
): Promise<Conversation> {
  const stored = readConversation(workspace.home, id);
  if (stored && (stored.start !== undefined || !stored.isVerified)) return stored;
  if (isContinuing && isConversationDamaged(workspace.home, id))
    throw new EnvironmentError('the count of this conversation is damaged', 'b3ubot check');
  const base = await chooseBase(workspace, snapshot, undefined, {});
  const config = readTreeConfigText(workspace, (unit?.base ?? base).tree) ?? readConfigText(workspace);
  return pinned({ base, head: snapshot.head, config: config ?? '', branch: workspace.branch });
}
