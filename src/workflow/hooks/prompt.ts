import { afterPrompt, type Pin } from '../../model/hooks/conversation.ts';
import type { Payload } from '../../model/hooks/payload.ts';
import { updateConversation } from '../../store/conversations.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { configText } from '../config.ts';
import type { Session } from '../session.ts';

/** The person has spoken: the tree and the config as they stand will judge what the agent does next. */
export function beginTurn({ workspace }: Session, { conversation: id, prompt }: Payload): void {
  const { tree } = takeSnapshot(workspace);
  const now: Pin = {
    base: { tree, label: `the tree before the agent's work (${tree.slice(0, 7)})` },
    config: configText(workspace) ?? '',
    start: tree,
    branch: workspace.branch,
  };
  updateConversation(workspace.home, id, (before) => ({ conversation: afterPrompt(before, prompt, now) }));
}
