import { EnvironmentError } from '../core/errors.ts';
import type { Unit } from '../core/unit.ts';
import { chooseBase } from '../repo/base.ts';
import { type Snapshot, takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import { readConfigText, readTreeConfigText } from '../session/config.ts';
import { afterPrompt, type Conversation, type Pin, pinned } from './conversation.ts';
import { isConversationDamaged, readConversation, updateConversation } from './conversation-store.ts';
import type { Payload } from './protocol.ts';

/** The person has spoken: the tree and the config as they stand will judge what the agent does next. */
export async function beginTurn(workspace: Workspace, { conversation: id, prompt }: Payload): Promise<void> {
  const { tree, head } = await takeSnapshot(workspace);
  const now: Pin = {
    base: { tree, label: `the tree before the agent's work (${tree.slice(0, 7)})` },
    head,
    config: readConfigText(workspace) ?? '',
    start: tree,
    branch: workspace.branch,
  };
  updateConversation(workspace.home, id, (before) => ({ conversation: afterPrompt(before, prompt, now) }));
}

/** Where no prompt hook has pinned anything, the work is all that came after `HEAD`, or after the unit's base. */
export async function conversationAtStop(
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
  const conversation = pinned({ base, head: snapshot.head, config: config ?? '', branch: workspace.branch });
  return updateConversation(workspace.home, id, () => ({ conversation })).conversation;
}
