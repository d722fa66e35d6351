import { summariseNotRun } from '../../core/not-run.ts';
import type { VerifyResult } from '../../core/result.ts';
import { listSome } from '../../core/text.ts';
import type { Reply } from '../../hooks/protocol.ts';
import { ALLOW } from '../../hooks/protocol.ts';
import type { StopResult } from '../../hooks/stop.ts';
import { escalationText, nextLine } from './endings.ts';
import { briefLines, lossesText } from './gate-text.ts';
import { PLAIN } from './style.ts';

/** `place` is the checkout's root, where the agent could take it for another. */
export function stopReply({ end, lost, leftBranches }: StopResult, place: string | undefined): Reply {
  if (end.kind === 'held')
    return {
      kind: 'block',
      reason: place ? `${end.reason}\n\nThis is about the work in ${place}.` : end.reason,
    };
  const notes = [
    end.kind === 'judged' ? noteOn(end.judgement) : NOTES[end.kind],
    leftBranches.length > 0 &&
      `b3ubot: NOT VERIFIED: the agent left commits on ${listSome(leftBranches)}, which is not checked out here`,
    lost.length > 0 &&
      `b3ubot: your uncommitted work has vanished from ${listSome(lost)}\nNext: b3ubot restore --yes`,
  ].filter(Boolean);
  return notes.length === 0
    ? ALLOW
    : { kind: 'allow', note: [...notes, ...(place ? [`  (in ${place})`] : [])].join('\n') };
}

const NOTES = {
  unchanged: undefined,
  skipped: undefined,
  waiting: 'b3ubot: NOT VERIFIED yet: the work is judged when its background task has ended',
  unjudged:
    'b3ubot: NOT VERIFIED: this turn changed nothing, but the changes before it were never judged\nNext: b3ubot check',
};

function noteOn(judgement: VerifyResult): string {
  const { outcome, message, escalated, next } = judgement;
  if (outcome === 'green')
    return [`b3ubot: green: ${message}`, summariseNotRun(judgement.passes.at(-1)?.not_run)]
      .filter(Boolean)
      .join('\n');
  const story = escalated ? [escalationText(PLAIN, judgement)] : troubleLines(judgement);
  return [`b3ubot: NOT VERIFIED: ${message}`, ...story, nextLine(PLAIN, next)].filter(Boolean).join('\n');
}

function troubleLines({ passes }: VerifyResult): string[] {
  const gates = passes.at(-1)?.gates.filter(({ verdict }) => verdict !== null && verdict !== 'pass') ?? [];
  return gates.flatMap((gate) => [...briefLines(PLAIN, gate, 5), lossesText(PLAIN, gate.weakened)]);
}
