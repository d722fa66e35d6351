import { CONFIG_FILE } from '../core/config/schema.ts';
import { gatesLeftOut } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import { nextCommand } from '../core/states.ts';
import { count, listSome } from '../core/text.ts';
import type { Unit } from '../core/unit.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { ReviewHold } from '../review/hold.ts';
import type { Session } from '../session/session.ts';
import { commandLine, describeAction } from '../verify/advice.ts';
import { formatDiagnostics } from '../verify/diagnostics.ts';
import { nextAction } from '../verify/next-action.ts';
import type { Conversation, StopFacts, StopMove } from './conversation.ts';
import { launcherHint } from './install/entries.ts';
import { HOLD_MARK } from './protocol.ts';

/** A hook's answer stays in the agent's context, beside all that the turn has put there. */
const DIAGNOSTICS_ROOM = 8000;

/** One stop, once it is decided. */
interface DecidedStop extends StopFacts {
  move: StopMove;
  review: ReviewHold | undefined;
  /** With this stop counted. */
  conversation: Conversation;

  head: string | undefined;
  isConfigEdited: boolean;
}

/** What the agent is told when it is sent back, or `undefined` when it may stop. */
export function holdReason({ mask, shell }: Session, stop: DecidedStop): string | undefined {
  const task = describeTask(stop);
  return task && mask(`${HOLD_MARK}: ${task}${launcherHint(shell)}`);
}

function describeTask({ move, pass, review, conversation, maxRepairs }: DecidedStop): string | undefined {
  if (move === 'review' && review) return prompt('hook-review', { reason: review.reason });
  if (move === 'reinstall')
    return prompt('hook-reinstall', { files: asData(listEditedPackages(conversation)) });
  if (move !== 'repair' && move !== 'restore') return undefined;
  return prompt(`hook-${move}`, {
    diagnostics: asData(formatDiagnostics(pass.gates, DIAGNOSTICS_ROOM)),
    repair: `${conversation.held.length} of ${maxRepairs}`,
  });
}

/** What the person is told when the agent is let go. */
export function lastWord(checked: VerifyResult, stop: DecidedStop, advanced?: Unit): VerifyResult {
  const { move, pass, review, conversation } = stop;
  const { held, head } = conversation;
  const message = [
    checked.message,
    ...listCaveats(stop),
    ...(advanced ? [`${advanced.id} is verified, and ${nextCommand(advanced)} finishes it`] : []),
  ].join('; ');
  // After the agent's commits, a plain `check` would no longer see its work.
  const base = checked.unit?.base || head === stop.head ? undefined : head?.slice(0, 12);
  const judgement = {
    ...checked,
    message,
    next: describeAction(nextAction(pass), commandLine('check', checked.unit, { base })),
  };

  if (move === 'test-first')
    return { ...judgement, next: 'ask for the implementation. That turn is held to these tests' };
  const edited = listEditedPackages(conversation);
  if (edited) {
    const next = 'reinstall those packages, or keep the edit as a patch that is applied on install';
    return {
      ...judgement,
      outcome: 'needs_person',
      message: `${message}, but the agent edited installed packages: ${edited}`,
      next,
    };
  }
  if (review) {
    const reasons = [`${message}, but ${review.reason}`, ...review.details].join('\n  ');
    return { ...judgement, outcome: 'needs_person', message: reasons, next: review.next };
  }
  return move === 'escalate' ? { ...judgement, passes: [...held, pass], escalated: true } : judgement;
}

function listEditedPackages({ editedPackages = {} }: Conversation): string {
  return listSome(Object.keys(editedPackages));
}

function listCaveats({ move, pass, conversation: { held }, isConfigEdited }: DecidedStop): string[] {
  const leftOut = gatesLeftOut(pass);
  const caveats = [
    move === 'test-first' && 'the turn only added tests, which are still to be made to pass',
    move === 'gave-up' && 'the agent stopped again with no edit',
    move === 'escalate' && `the agent was given ${count(held.length, 'repair')}, and none is left`,
    leftOut.length > 0 && `hook.gates leaves out ${listSome(leftOut)}`,
    isConfigEdited && `the agent changed ${CONFIG_FILE}, and was judged by the one before`,
  ];
  return caveats.filter((caveat) => caveat !== false);
}
