import type { GateResult } from '../../core/gate-result.ts';
import { oneLine } from '../../core/source-text.ts';
import { firstLine, visible } from '../../core/text.ts';
import { narrativeWord, timeText, WEAKENING_WORDS } from '../../core/wording.ts';
import type { ReviewEvidence } from '../../review/evidence.ts';
import { reviewSummary } from '../../review/evidence.ts';
import { findingText } from '../../review/record.ts';
import { type Evidence, failingGates } from './evidence.ts';
import { changeSize, type FileChange, lineCounts } from './file-change.ts';
import { filesBeside } from './frozen.ts';
import { buildTimeline, type Happening, headline } from './timeline.ts';
import {
  costText,
  evidenceSummary,
  evidenceTitle,
  gateName,
  gateNotes,
  outcomeWord,
  verdictWord,
} from './wording.ts';

const FAILURES_SHOWN = 10;

/** Written from the records alone, in the plain text of a step file, which no formatter or linter claims. */
export function formatRetro(evidence: Evidence): string {
  const { state, base, tree, step, narrative, test_changes, files } = evidence;
  const header = [
    `Retro -- ${oneLine(evidenceTitle(evidence))}`,
    '',
    `Step:     ${step}`,
    `State:    ${state}`,
    `Result:   ${outcomeWord(evidence)}. ${evidenceSummary(evidence)}`,
    `Base:     ${base ? `${base.tree}, ${base.label}` : 'none'}`,
    `Tree:     ${tree ?? 'none'}`,
    `Cost:     ${costText(evidence)}`,
  ];
  const sections: [string, string[]][] = [
    ['What was planned', planned(evidence)],
    ['What happened (times in UTC)', buildTimeline(evidence).flatMap(happened)],
    ['Machine gates', evidence.gates.flatMap((gate) => machineGate(gate, evidence.plan?.gates[gate.id]))],
    ...(evidence.review ? [reviewSection(evidence.review)] : []),
    [
      'Narrative gates, for a person to judge',
      narrative.map(
        (gate) => `[${gate.holds ? 'x' : ' '}] ${gate.id}  ${gate.text} (${narrativeWord(gate)})`,
      ),
    ],
    [
      'Test changes',
      test_changes.map(({ id, cause, standing }) => `${standing}: ${id} ${WEAKENING_WORDS[cause]}`),
    ],
    [`The change (${changeSize(files)}; the diff is ${filesBeside(step ?? '').diff})`, files.map(fileLine)],
  ];
  const body = sections.flatMap(([title, lines], index) => [
    '',
    `## (${index + 1}) ${title}`,
    '',
    ...indented(lines.length > 0 ? lines : ['None.']),
  ]);
  return `${visible([...header, ...body].join('\n'))}\n`;
}

function planned({ goal, plan }: Evidence): string[] {
  const answers = plan?.answers.flatMap(({ id, question, answer }) => [
    `${id}  ${question}`,
    `    ${answer}`,
  ]);
  const titled = (title: string, text = ''): string[] => (text ? ['', title, ...indented([text])] : []);
  return [
    plan?.delivers || goal,
    ...titled('Locks:', plan?.locks),
    ...titled('Questions, as answered:', answers?.join('\n')),
    ...titled('Acceptance:', plan?.acceptance),
  ];
}

function happened(happening: Happening): string[] {
  const { title, result } = headline(happening);
  return [`${timeText(happening.at)}  ${title}: ${oneLine(result)}`, ...indented(particulars(happening))];
}

function particulars(happening: Happening): string[] {
  if (happening.kind === 'change') return happening.change.files.map(fileLine);
  if (happening.kind === 'edit') return happening.files.map(fileLine);
  if (happening.kind === 'ruling') return happening.ruling.reasons.map((reason) => `- ${oneLine(reason)}`);
  if (happening.kind !== 'pass') return [];
  return failingGates(happening.pass.gates).flatMap(({ id, detail, failures }) => [
    `${id}: ${detail}`,
    ...failures.slice(0, FAILURES_SHOWN).map((failure) => `  ${failure.id}: ${firstLine(failure.message)}`),
    ...(failures.length > FAILURES_SHOWN ? [`  and ${failures.length - FAILURES_SHOWN} more`] : []),
  ]);
}

function fileLine(file: FileChange): string {
  return `${file.status} ${file.path} (${lineCounts([file])})`;
}

function machineGate(gate: GateResult, purpose: string | undefined): string[] {
  return [
    `${gateName(gate)} (${gate.tier}): ${verdictWord(gate)}${gate.verdict ? `, ${gate.detail}` : ''}`,
    ...indented([...(purpose ? [purpose] : []), ...gateNotes(gate).map((note) => `Note: ${note}`)]),
  ];
}

function reviewSection(review: ReviewEvidence): [string, string[]] {
  const findings = review.findings.flatMap((finding) => [
    `${finding.status}: ${oneLine(findingText(finding))}`,
    ...indented(finding.reason ? [finding.reason] : []),
  ]);
  return ['Review', [...reviewSummary(review), ...findings]];
}

function indented(texts: readonly string[]): string[] {
  return texts.flatMap((text) => text.split('\n')).map((line) => `    ${line}`.trimEnd());
}
