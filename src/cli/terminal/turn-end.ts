import { summariseNotRun } from '../../core/not-run.ts';
import type { VerifyResult } from '../../core/result.ts';
import type { Reply } from '../../hooks/protocol.ts';
import { ALLOW } from '../../hooks/protocol.ts';
import type { TurnEnd } from '../../hooks/stop.ts';
import { escalationText, nextLine } from './endings.ts';
import { briefLines, lossesText } from './gate-text.ts';
import { PLAIN } from './style.ts';

export function turnEndReply(end: TurnEnd): Reply {
  switch (end.kind) {
    case 'unchanged':
      return ALLOW;
    case 'unjudged':
      return {
        kind: 'allow',
        note: 'b3ubot: NOT VERIFIED: this turn changed nothing, but the changes before it were never judged\nNext: b3ubot check',
      };
    case 'held':
      return { kind: 'block', reason: end.reason };
    case 'judged':
      return { kind: 'allow', note: noteOn(end.judgement) };
  }
}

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
