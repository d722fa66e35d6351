import type { Gate } from '../../core/check.ts';
import type { CheckResult, FinishedRun } from '../../core/check-result.ts';
import { type GateResult, isInSource, type ReportedFailure, unreached } from '../../core/gate-result.ts';
import { count, listSome } from '../../core/text.ts';
import { formatPlace } from '../../core/wording.ts';
import type { Failure } from './failures.ts';
import type { Ruling, SortedFailures } from './judge.ts';

/** Beyond this many, failures are counted and left to the log. */
const MOST_FAILURES = 500;
const MOST_WITH_DETAILS = 20;
const MEND_FIRST = 'mend the old failure, which could hide a new one and so cannot be waived';

/** A ruling in the words that people, programs and providers are given. */
export function toGateResult(gate: Gate, first: CheckResult, ruling: Ruling): GateResult {
  const { check } = gate;
  const common = {
    ...unreached(gate),
    verdict: ruling.verdict,
    log: first.log,
    duration_ms: first.durationMs,
  };
  const excerpt = first.excerpt || undefined;
  const limit = `${check.timeout} s`;
  if (ruling.verdict === 'error') {
    return {
      ...common,
      detail: ruling.cause,
      remedy: ruling.remedy,
      excerpt: first.ending === 'finished' ? undefined : excerpt,
    };
  }
  if (ruling.verdict === 'timeout') {
    const remedy = `raise \`timeout:\` for ${check.name} under \`checks:\` in b3ubot.yaml`;
    return { ...common, detail: `did not finish within its timeout of ${limit}`, remedy, excerpt };
  }
  if ('killed' in ruling) {
    const message = 'killed twice, as when memory runs out, where the base ran to its end';
    return { ...common, detail: message, failures: [{ id: check.name, message }], excerpt };
  }
  if ('hang' in ruling) {
    const message = `a hang: not finished after ${limit}, where the base took ${(ruling.hang.baseMs / 1000).toFixed(1)} s`;
    return { ...common, detail: message, failures: [{ id: check.name, message }], excerpt };
  }

  const { verdict, found } = ruling;
  const failures = {
    fail: found.owed,
    inherited: found.inherited,
    flaky: found.flaky,
    weakened: [],
    pass: [],
  }[verdict];
  // Output about failures that are set aside would draw a repair to them.
  const isAllOwed = verdict === 'fail' && found.inherited.length + found.waived.length === 0;
  return {
    ...common,
    exit_code: found.run.exitCode,
    detail: summarize(verdict, found, failures),
    remedy: verdict === 'inherited' && found.mayHide ? MEND_FIRST : undefined,
    tests: countTests(found.run),
    failures: failures.slice(0, MOST_FAILURES).map(toReportedFailure),
    weakened: found.weakenings,
    accepted: found.accepted,
    notes: [...listNotes(verdict, found, gate), ...found.notes],
    excerpt:
      isAllOwed || failures.some(({ kind }) => kind === 'exit' || kind === 'defect') ? excerpt : undefined,
  };
}

function toReportedFailure({ id, message, file, line, details }: Failure, index: number): ReportedFailure {
  return { id, message, file, line, details: index < MOST_WITH_DETAILS ? details : undefined };
}

function countTests({ report }: FinishedRun): GateResult['tests'] {
  if (report.kind !== 'tests') return null;
  const counts = { passed: 0, failed: 0, skipped: 0 };
  for (const { status } of report.tests) counts[status]++;
  return counts;
}

function summarize(
  verdict: Ruling['verdict'],
  { run, weakenings }: SortedFailures,
  failures: readonly Failure[],
): string {
  if (verdict === 'weakened' && weakenings.every(isInSource)) {
    return `a shortcut in the source: ${listSome(weakenings.map(formatPlace), 3)}`;
  }
  if (verdict === 'weakened') {
    const edits = [...new Set(weakenings.flatMap((weakening) => weakening.edits))];
    const what = weakenings.every(({ cause }) => cause === 'unreplayed') ? 'not replayed' : 'no longer held';
    return `${what}: ${listNames(weakenings)}${edits.length > 0 ? `, through ${listSome(edits, 3)}` : ''}`;
  }
  if (verdict === 'inherited') return `red on the base too: ${listNames(failures)}`;
  if (verdict === 'flaky') return `failed, then passed on the same tree: ${listNames(failures)}`;
  const whole = failures.find(({ kind }) => kind === 'defect' || kind === 'exit');
  if (whole) return whole.message;
  if (run.report.kind === 'vacuous') return `vacuous: ${run.report.reason}`;
  if (failures[0]?.kind === 'finding') return count(failures.length, 'finding');
  if (run.report.kind === 'findings') return run.exitCode === 0 ? 'no findings' : 'no new findings';
  const counts = Object.entries(countTests(run) ?? {}).filter(([, amount]) => amount > 0);
  return counts.map(([status, amount]) => `${amount} ${status}`).join(', ') || `exited with ${run.exitCode}`;
}

function listNotes(verdict: Ruling['verdict'], found: SortedFailures, { check }: Gate): string[] {
  const note = (what: string, items: readonly { id: string }[]): string[] =>
    items.length > 0 ? [`${what}: ${listNames(items, 20)}`] : [];
  const isBlind = found.run.report.kind === 'exit' && check.tier === 'T1';
  // A count, not names: a provider reads these notes, and is to hear of what it must mend alone.
  const shown = new Set(verdict === 'fail' ? found.owed : found.inherited);
  const old = verdict === 'inherited' ? 0 : found.inherited.length;
  return [
    ...(isBlind ? ['only the exit code is known, so the gate counts as one test'] : []),
    ...(found.run.note ? [found.run.note] : []),
    ...note(
      'passed alone, and failed twice with the other tests',
      found.passedAlone.filter((failure) => shown.has(failure)),
    ),
    ...(old > 0 ? [`${old} more, red on the base too, set aside`] : []),
    ...(verdict === 'fail' ? [] : note('waived, red on the base too', found.waived)),
    ...(verdict === 'flaky' ? [] : note('flaky, passed on a second try', found.flaky)),
    ...note('test changes accepted by a person', found.accepted),
  ];
}

function listNames(items: readonly { id: string }[], most = 3): string {
  const names = listSome([...new Set(items.map(({ id }) => id))], most);
  return items.length > 1 ? `${names} (${items.length} in all)` : names;
}
