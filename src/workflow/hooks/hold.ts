import { diagnosticsOf } from '../../model/diagnostics.ts';
import type { Pass } from '../../model/gate-result.ts';
import { type Conversation, HOLD_MARK, type StopMove } from '../../model/hooks/conversation.ts';
import { asData, prompt } from '../prompts.ts';
import type { Session } from '../session.ts';
import { launcherHint } from './launcher.ts';

/** Claude Code shows a model no more than 10,000 characters of a hook's answer. */
const DIAGNOSTICS_ROOM = 8000;

interface Standing {
  decision: StopMove;
  pass: Pass;
  /** With this stop counted. */
  conversation: Conversation;
  maxRepairs: number;
}

/** What the agent is told when it is sent back, or `undefined` when it may stop. */
export function holdReason(session: Session, standing: Standing): string | undefined {
  const task = taskOf(standing);
  return task && session.mask(`${HOLD_MARK}: ${task}${launcherHint(session.shell)}`);
}

function taskOf({ decision, pass, conversation, maxRepairs }: Standing): string | undefined {
  if (decision.move === 'review') return prompt('hook-review', { instruction: decision.instruction });
  if (decision.move !== 'repair' && decision.move !== 'restore') return undefined;
  return prompt(`hook-${decision.move}`, {
    diagnostics: asData(diagnosticsOf(pass.gates, DIAGNOSTICS_ROOM)),
    repair: `${conversation.held.length} of ${maxRepairs}`,
  });
}
