import type { GateResult } from '../../core/gate-result.ts';
import { summariseNotRun } from '../../core/not-run.ts';
import type { Result, VerifyResult } from '../../core/result.ts';
import { count, firstLine, listSome, visible } from '../../core/text.ts';
import { isAdopted, type Narrative } from '../../core/unit.ts';
import type { Spending } from '../../core/usage.ts';
import { narrativeWord, OUTCOME_WORDS, outcomeTitle } from '../../core/wording.ts';
import { briefLines, gateHeadline, recapLine } from './gate-text.ts';
import { historyLines } from './review-text.ts';
import { line, resultColour, type Style } from './style.ts';

const ESCALATION = '======== ESCALATION: this needs a person ========';

export function resultText(style: Style, result: Result): string {
  const { outcome, unit, message, next, spending, escalated, review, narrative } = result;
  const history =
    escalated && review ? [`\n${style.red.bold(ESCALATION)}`, ...historyLines(style, review)] : [];
  const standing = unit && !isAdopted(unit) ? `${line(unit.id)} is in ${unit.state}` : undefined;
  const colour = resultColour(style, outcome).bold;
  const lines =
    outcome === 'green'
      ? [`${colour(standing ?? 'Done')}: ${visible(message)}`]
      : [`${colour(OUTCOME_WORDS[outcome])}: ${visible(message)}`, standing && `${standing}.`];
  return [
    ...history,
    ...narrativeLines(style, narrative),
    ...lines,
    spendingLine(spending),
    nextLine(style, next),
  ]
    .filter(Boolean)
    .join('\n');
}

export function judgementText(style: Style, judgement: VerifyResult): string {
  const { outcome, unit, message, passes, repairs } = judgement;
  const fixes = judgement.applied.filter(({ fix }) => fix).length;
  const last = passes.at(-1);
  const unreached = last?.gates.filter(({ verdict }) => verdict === null) ?? [];
  const effort = last?.number
    ? `${count(passes.length, 'pass', 'passes')}, ${fixes > 0 ? `${count(fixes, 'fix', 'fixes')}, ` : ''}${count(repairs, 'repair')}`
    : '';
  const standing = unit && !isAdopted(unit) ? `${line(unit.id)} is in ${unit.state}` : '';
  return [
    ...unreached.map((gate) => gateHeadline(style, gate)),
    ...narrativeLines(style, judgement.narrative),
    judgement.escalated && escalationText(style, judgement, (gate) => [recapLine(style, gate)]),
    `${resultColour(style, outcome).bold(outcomeTitle(outcome, judgement.narrative))}: ${visible(message)}`,
    outcome === 'green' && line(summariseNotRun(last?.not_run) ?? ''),
    last && [standing, effort].filter(Boolean).join(': '),
    spendingLine(judgement.spending),
    nextLine(style, judgement.next),
  ]
    .filter(Boolean)
    .join('\n');
}

/** The second human gate: what failed on every pass, what each repair tried, and where the evidence is. */
export function escalationText(
  style: Style,
  { passes, applied, evidence, unit, review, attempt }: VerifyResult,
  describe = (gate: GateResult): string[] => briefLines(style, gate, 5),
): string {
  const left = [...applied];
  const story = passes.flatMap(({ gates, tree }, index) => {
    // A repairer may have passed its turn to the next, and changed nothing.
    const repair = passes[index + 1]?.tree === tree ? undefined : left.shift();
    const number = applied.slice(0, applied.length - left.length).filter(({ fix }) => !fix).length;
    const maker = repair?.fix ? `The fix for ${repair.fix}` : `Repair ${number}, by ${repair?.provider},`;
    const said = repair?.summary ? `: ${firstLine(repair.summary)}` : '';
    return [
      `Pass ${index + 1}${gates.some(isNotGreen) ? '' : ': the gates were green'}`,
      ...gates.filter(isNotGreen).flatMap((gate) => describe(gate)),
      ...(repair ? [line(`${maker} changed ${listSome(repair.files)}${said}`)] : []),
    ];
  });
  const name = unit && !isAdopted(unit) ? ` ${line(unit.id)}` : '';
  const undo =
    applied.length > 0 && attempt === undefined
      ? [`Undo: b3ubot undo${name} takes back the last repair, and with --all every proposal`]
      : [];
  const history = review?.review.history.length ? historyLines(style, review) : [];
  return [
    '',
    style.red.bold(ESCALATION),
    ...story,
    ...history,
    `Evidence: ${line(evidence)} (b3ubot report, b3ubot log)`,
    ...undo,
  ].join('\n');
}

export function nextLine(style: Style, next: string | undefined): string | undefined {
  return next && `${style.bold('Next:')} ${visible(next)}`;
}

function narrativeLines(style: Style, gates: readonly Narrative[] = []): string[] {
  return gates.map(
    (gate) =>
      `  ${(gate.holds ? style.green : style.yellow).bold('narrative')} ${line(`${gate.id}: ${gate.text} (${narrativeWord(gate)})`)}`,
  );
}

function isNotGreen({ verdict }: GateResult): boolean {
  return verdict !== null && verdict !== 'pass';
}

export function spendingLine(spending: Spending | undefined): string | undefined {
  if (!spending?.calls) return undefined;
  const { calls, tokens, usd } = spending;
  const cost = usd === null ? 'unknown' : `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
  return `${count(calls, 'provider call')}; tokens: ${tokens?.toLocaleString('en-US') ?? 'unknown'}; cost: ${cost}`;
}
