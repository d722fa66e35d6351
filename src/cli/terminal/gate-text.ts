import { summarizeExcerpt } from '../../core/excerpt.ts';
import type { GateResult, Weakening } from '../../core/gate-result.ts';
import type { NotRun } from '../../core/not-run.ts';
import { describeLack } from '../../core/not-run.ts';
import { firstLine, listSome } from '../../core/text.ts';
import { durationText, formatPlace, reasonText, WEAKENING_WORDS } from '../../core/wording.ts';
import { gateName, proofLines, verdictWord } from '../../units/evidence/wording.ts';
import { indented, line, resultColour, type Style } from './style.ts';

const MOST_LISTED = 10;
const EXCERPT_LINES = 25;
const MARGIN = '      ';

export function gateHeadline(style: Style, gate: GateResult): string {
  const time =
    gate.duration_ms === undefined || gate.cached
      ? ''
      : style.dim(` (${reuseText(gate)}${durationText(gate.duration_ms)})`);
  const verdict = resultColour(style, gate.verdict).bold(verdictWord(gate).padEnd(9));
  return `  ${verdict} ${line(gateName(gate))}${gate.verdict ? `: ${line(gate.detail)}` : ''}${time}`;
}

function reuseText({ tests, reused_tests: reused }: GateResult): string {
  return tests && reused
    ? `${tests.passed + tests.failed + tests.skipped - reused} ran, ${reused} reused, `
    : '';
}

function failureLines({ failures, detail }: GateResult, most = MOST_LISTED): string[] {
  const lines = failures
    .filter(({ message }) => message !== detail)
    .map((failure) => {
      const place = formatPlace(failure);
      const name =
        failure.file && failure.id.startsWith(`${failure.file}: `)
          ? failure.id.replace(failure.file, place)
          : `${failure.id}${place && place !== failure.id ? ` (${place})` : ''}`;
      return `${MARGIN}${line(`${name}: ${failure.message}`)}`;
    });
  return withRest(lines, most);
}

/** A gate that is not green, in brief: its failures, or where it names none, the gist of its output. */
export function briefLines(style: Style, gate: GateResult, most: number): string[] {
  const failures = failureLines(gate, most);
  const output = failures.length === 0 && summarizeExcerpt(gate.excerpt ?? '', most);
  return [gateHeadline(style, gate), ...(output ? [style.dim(indented(output, `${MARGIN}| `))] : failures)];
}

/** A gate whose failures have been shown already: only their names. */
export function recapLine(style: Style, gate: GateResult): string {
  const names = gate.failures.flatMap(({ id }) => (id === gate.check || gate.detail.includes(id) ? [] : id));
  const detail = names.length > 0 ? `${gate.detail}: ${listSome(names)}` : gate.detail;
  return gateHeadline(style, { ...gate, detail, duration_ms: undefined, reused_tests: undefined });
}

/** All that a person is shown of a gate when it ends. */
export function gateText(style: Style, gate: GateResult): string {
  const failures = failureLines(gate);
  const isGreen = gate.verdict === 'pass';
  const output =
    !isGreen && failures.length === 0 && gate.excerpt ? summarizeExcerpt(gate.excerpt, EXCERPT_LINES) : '';
  const asides = [
    ...(gate.why ? [`why: ${gate.why}`] : []),
    ...gate.notes.map((note) => `note: ${note}`),
    ...proofLines(gate),
    ...(!isGreen && gate.log ? [`log: ${gate.log}`] : []),
  ];
  return [
    gateHeadline(style, gate),
    ...failures,
    ...(output ? [style.dim(indented(output, `${MARGIN}| `))] : []),
    ...asides.map((aside) => style.dim(`${MARGIN}${line(aside)}`)),
  ].join('\n');
}

/** The tests that no longer hold, grouped by cause. */
export function lossesText(style: Style, weakenings: readonly Weakening[]): string {
  const causes = [...new Set(weakenings.map(({ cause }) => cause))];
  const groups = causes.map((cause) => {
    const group = weakenings.filter((weakening) => weakening.cause === cause);
    const edits = [...new Set(group.flatMap((weakening) => weakening.edits))];
    const heading = `Each of these ${WEAKENING_WORDS[cause]}${edits.length > 0 ? `, through ${listSome(edits)}` : ''}:`;
    const items = group.map(({ id, message }) => `${MARGIN}${line(message ? `${id}: ${message}` : id)}`);
    const reasons = [...new Set(group.flatMap(({ reason }) => reason ?? []))].map(
      (reason) => `${MARGIN}${line(reasonText(reason))}`,
    );
    return [`  ${style.yellow(line(heading))}`, ...withRest(items, 2 * MOST_LISTED), ...reasons].join('\n');
  });
  return groups.join('\n');
}

function withRest(lines: readonly string[], most: number): string[] {
  return lines.length > most
    ? [...lines.slice(0, most), `${MARGIN}and ${lines.length - most} more`]
    : [...lines];
}

export function notRunLines(style: Style, steps: readonly NotRun[]): string[] {
  const lines = steps.map(
    (step) =>
      `  ${line(firstLine(step.command))}  ${style.dim(line(`${describeLack(step)} (${step.file})`))}`,
  );
  return lines.length > 0 ? [style.bold('Not run from CI'), ...lines] : [];
}
