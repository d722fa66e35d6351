import type { Checkout } from '../../repo/checkouts.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import type { HookCall } from '../call.ts';
import { checkoutHome } from '../call.ts';
import { updateConversation } from '../conversation-store.ts';
import type { ToolCall } from '../journal.ts';
import { appendJournal, readLastRow } from '../journal.ts';
import { saveBeforeDiscard } from '../snapshots/save.ts';
import { findTurn, joinTurn, markNow, withWorkspace } from '../turn.ts';
import type { Intent } from './intents.ts';

/**
 * The slower way to note a tool call: the turn's first in a checkout, the first after a stop or after another
 * conversation's, or one that may discard work.
 */
export async function enterCheckout(
  call: HookCall,
  checkout: Checkout,
  tool: ToolCall,
  discards: readonly Extract<Intent, { kind: 'discard' }>[],
): Promise<void> {
  const turn = findTurn(call);
  if (!turn && discards.length === 0 && !readLastRow(checkoutHome(checkout, call))) return;
  await withWorkspace(checkout.root, call, async (workspace) => {
    const { home } = workspace;
    const by = call.payload.conversation;

    if (turn) await joinTurn(workspace, call, turn, true);
    if (discards.length > 0) {
      const label = [...new Set(discards.map(({ verb }) => `git ${verb}`))].join(', ');
      const withIgnored = discards.some(({ takesIgnored }) => takesIgnored);
      await saveBeforeDiscard(workspace, { reason: 'command', label, conversation: by }, withIgnored);
    }
    // A background task may go on after the stop.
    if (turn) updateConversation(home, by, (before) => ({ ...before, isOpen: true, isVerified: false }));
    const isHandover = (readLastRow(home)?.by ?? by) !== by;
    const mark = isHandover ? markNow(workspace, await takeSnapshot(workspace)) : undefined;
    appendJournal(home, { by, mark, tool });
  });
}
