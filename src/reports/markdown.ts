import type { GateResult, ReportedFailure } from '../core/gate-result.ts';
import { describeLack } from '../core/not-run.ts';
import { clip, firstLine, listSome } from '../core/text.ts';
import { outcomeOf } from '../core/verdict.ts';
import {
  durationText,
  formatPlace,
  narrativeWord,
  reasonText,
  sandboxText,
  shortHash,
  timeText,
  WEAKENING_WORDS,
} from '../core/wording.ts';
import type { ReviewEvidence } from '../review/evidence.ts';
import { reviewSummary, rulingSource } from '../review/evidence.ts';
import { findingText } from '../review/record.ts';
import { type Evidence, failingGates } from '../units/evidence/evidence.ts';
import { changeSize, type FileChange, lineCounts } from '../units/evidence/file-change.ts';
import { buildTimeline, headline } from '../units/evidence/timeline.ts';
import {
  attentionText,
  costText,
  evidenceSummary,
  evidenceTitle,
  gateName,
  gateNotes,
  outcomeWord,
  verdictWord,
} from '../units/evidence/wording.ts';
import { bullets, code, fenced, folded, plain, table } from './markdown-text.ts';

const SIGNS = { green: '✅', red: '❌', needs_person: '✋', error: '⚠️', refused: '⚠️' };
/** Below the 65,536 characters that a comment on GitHub may have. */
const LONGEST = 60_000;
const LEFT_OUT = '_Parts are left out for length. `b3ubot report --format html` has them._';

/** For a pull request: the verdict first, then what a person must look at, and the history folded away. */
export function markdownReport(evidence: Evidence): string {
  const { outcome, gates, narrative } = evidence;
  const attention = attentionText(evidence);
  const blocks = [
    `## ${outcome ? SIGNS[outcome] : '⏳'} ${plain(clip(evidenceTitle(evidence), 300))}`,
    `**${outcomeWord(evidence)}.** ${plain(evidenceSummary(evidence))}`,
    attention !== undefined && plain(attention),
    ...failingGates(gates).map(failureSection),
    section('Test changes', evidence.test_changes.map(testChange)),
    evidence.review !== undefined && review(evidence.review),
    section(
      'Narrative gates, for a person to judge',
      narrative.map(
        (gate) => `[${gate.holds ? 'x' : ' '}] **${gate.id}** ${plain(gate.text)} (${narrativeWord(gate)})`,
      ),
    ),
    gates.length > 0 &&
      `### Gates\n\n${table(['Gate', 'Tier', 'Verdict', 'Detail', 'Time'], gates.map(gateRow))}`,
    section(
      'Not run from CI',
      (evidence.passes.at(-1)?.not_run ?? []).map(
        (step) => `${code(firstLine(step.command))} ${plain(describeLack(step))}`,
      ),
    ),
    section('Notes', gates.flatMap(notes)),
    facts(evidence),
    history(evidence),
    diff(evidence.files),
  ];
  return `${fitting(blocks.filter((block) => block !== false)).join('\n\n')}\n`;
}

/** The longest blocks are the ones to go. */
function fitting(blocks: readonly string[]): string[] {
  let room = LONGEST;
  const fits = new Set(
    blocks
      .toSorted((a, b) => a.length - b.length)
      .filter(({ length }) => {
        room -= length;
        return room >= 0;
      }),
  );
  const kept = blocks.filter((block) => fits.has(block));
  return kept.length < blocks.length ? [...kept, LEFT_OUT] : kept;
}

function section(title: string, items: readonly string[]): string | false {
  return items.length > 0 && `### ${title}\n\n${bullets(items, 100)}`;
}

function facts(evidence: Evidence): string {
  const { state, base, tree } = evidence;
  const sandbox = sandboxText(evidence.gates);
  const known = [
    state,
    base && `base: ${plain(base.label)}`,
    tree && `judged files: git tree ${code(shortHash(tree))}`,
  ];
  return [...known, sandbox && `sandbox: ${plain(sandbox)}`, plain(costText(evidence))]
    .filter(Boolean)
    .join(' · ');
}

function gateRow(gate: GateResult): string[] {
  const { tier, verdict, detail, duration_ms } = gate;
  return [
    plain(gateName(gate)),
    tier,
    verdict ? `${SIGNS[outcomeOf([verdict])]} ${verdictWord(gate)}` : verdictWord(gate),
    verdict ? plain(clip(detail, 200)) : '',
    duration_ms === undefined ? '' : durationText(duration_ms),
  ];
}

function failureSection(gate: GateResult): string | false {
  const { failures, excerpt, remedy } = gate;
  const output =
    failures
      .flatMap(({ details }) => details ?? [])
      .slice(0, 3)
      .join('\n\n') || excerpt;
  const blocks = [
    bullets(failures.map(failureLine)),
    remedy && `Next: ${code(remedy)}`,
    output && folded('Output', [fenced(clip(output, 4000))]),
  ].filter(Boolean);
  return blocks.length > 0 && [`### ${plain(gateName(gate))}: ${gate.verdict}`, ...blocks].join('\n\n');
}

function failureLine(failure: ReportedFailure): string {
  const place = failure.line === undefined ? '' : ` (${plain(formatPlace(failure))})`;
  return `${code(clip(failure.id, 200))}${place}: ${plain(clip(failure.message, 300))}`;
}

function testChange({ id, cause, edits, standing, reason }: Evidence['test_changes'][number]): string {
  const where = edits.length > 0 ? ` (edited: ${listSome(edits.map(code))})` : '';
  return `**${standing}**: ${code(clip(id, 200))} ${WEAKENING_WORDS[cause]}${where}${reason ? `. ${plain(clip(reasonText(reason), 500))}` : ''}`;
}

function review(evidence: ReviewEvidence): string {
  const said = (texts: readonly string[]): string =>
    texts.map((text) => `\n  - ${plain(clip(text, 500))}`).join('');
  const items = [
    ...evidence.history.map(
      (ruling) => `**${ruling.verdict}** ${plain(rulingSource(ruling))}${said(ruling.reasons)}`,
    ),
    ...evidence.findings.map((finding) => {
      const { status, reason } = finding;
      return `**${status}**: ${plain(clip(findingText(finding), 500))}${said(reason ? [reason] : [])}`;
    }),
  ];
  return ['### Review', ...reviewSummary(evidence).map(plain), bullets(items, 100)]
    .filter(Boolean)
    .join('\n\n');
}

function notes(gate: GateResult): string[] {
  return gateNotes(gate).map((note) => `${code(gate.id)}: ${plain(note)}`);
}

function history(evidence: Evidence): string | false {
  const rows = buildTimeline(evidence).map((happening) => {
    const { title, result } = headline(happening);
    const failures = happening.kind === 'pass' ? happening.pass.gates.flatMap((gate) => gate.failures) : [];
    const ids = failures.map(({ id }) => id);
    const named = ids.length > 0 ? ` (${listSome(ids, 3)})` : '';
    return [timeText(happening.at), title, plain(clip(result + named, 400))];
  });
  return rows.length > 1 && folded('What happened', [table(['UTC', 'What', 'Result'], rows)]);
}

function diff(files: readonly FileChange[]): string | false {
  const names = files.map((file) => `${code(file.path)} ${file.status}, ${lineCounts([file])}`);
  const hunks = files.flatMap(({ path, lines, omitted }) =>
    lines.length === 0 ? [] : [`=== ${path}`, ...lines, ...(omitted ? [`… ${omitted} more lines`] : [])],
  );
  const text = hunks.join('\n');
  const shown = text !== '' && text.length < LONGEST / 3 ? [fenced(text, 'diff')] : [];
  const summary = `The change: ${changeSize(files)}`;
  return files.length > 0 && folded(summary, [bullets(names, 100), ...shown]);
}
