import { CONFIG_FILE } from '../core/config/schema.ts';
import { gatesLeftOut, type Pass } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import { count, listSome } from '../core/text.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { ReviewHold } from '../review/hold.ts';
import type { Session } from '../session/session.ts';
import { commandLine, describeAction } from '../verify/advice.ts';
import { formatDiagnostics } from '../verify/diagnostics.ts';
import { nextAction } from '../verify/next-action.ts';
import { type Conversation, HOLD_MARK, type StopMove } from './conversation.ts';
import { launcherHint } from './install/entries.ts';

/** A hook's answer stays in the agent's context, beside all that the turn has put there. */
const DIAGNOSTICS_ROOM = 8000;

/** One stop, once it is decided. */
interface Stop {
  move: StopMove;
  pass: Pass;
  review: ReviewHold | undefined;
  /** With this stop counted. */
  conversation: Conversation;
  maxRepairs: number;
  head: string | undefined;
  isConfigEdited: boolean;
}

/** What the agent is told when it is sent back, or `undefined` when it may stop. */
export function holdReason({ mask, shell }: Session, stop: Stop): string | undefined {
  const task = taskOf(stop);
  return task && mask(`${HOLD_MARK}: ${task}${launcherHint(shell)}`);
}

function taskOf({ move, pass, review, conversation, maxRepairs }: Stop): string | undefined {
  if (move === 'review' && review) return prompt('hook-review', { reason: review.reason });
  if (move !== 'repair' && move !== 'restore') return undefined;
  return prompt(`hook-${move}`, {
    diagnostics: asData(formatDiagnostics(pass.gates, DIAGNOSTICS_ROOM)),
    repair: `${conversation.held.length} of ${maxRepairs}`,
  });
}

/** What the person is told when the agent is let go. */
export function lastWord(checked: VerifyResult, stop: Stop): VerifyResult {
  const { move, pass, review, conversation } = stop;
  const { held, head } = conversation;
  const message = [checked.message, ...caveatsOf(stop)].join('; ');
  // After the agent's commits, a plain `check` would no longer see its work.
  const base = checked.unit?.base || head === stop.head ? undefined : head?.slice(0, 12);
  const judgement = {
    ...checked,
    message,
    next: describeAction(nextAction(pass), commandLine('check', checked.unit, { base })),
  };

  if (review) {
    const objection = [`${message}, but ${review.reason}`, ...review.details].join('\n  ');
    return { ...judgement, outcome: 'needs_person', message: objection, next: review.next };
  }
  return move === 'escalate' ? { ...judgement, passes: [...held, pass], escalated: true } : judgement;
}

function caveatsOf({ move, pass, conversation: { held }, isConfigEdited }: Stop): string[] {
  const leftOut = gatesLeftOut(pass);
  const caveats = [
    move === 'escalate' && `the agent was given ${count(held.length, 'repair')}, and none is left`,
    leftOut.length > 0 && `hook.gates leaves out ${listSome(leftOut)}`,
    isConfigEdited && `the agent changed ${CONFIG_FILE}, and was judged by the one before`,
  ];
  return caveats.filter((caveat) => caveat !== false);
}
