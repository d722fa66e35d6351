import type { GateResult } from '../../core/gate-result.ts';
import { mayFailAChange } from '../../core/not-run.ts';
import { count, listSome } from '../../core/text.ts';
import { ADOPTED_ID } from '../../core/unit.ts';
import { totalSpending, type Usage } from '../../core/usage.ts';
import { formatPlace, outcomeTitle } from '../../core/wording.ts';
import type { Evidence } from './evidence.ts';

export function evidenceTitle({ unit, goal }: Evidence): string {
  return unit === null || unit === ADOPTED_ID || goal === '' ? goal || unit || 'Check' : `${unit}: ${goal}`;
}

export function outcomeWord({ outcome, narrative }: Evidence): string {
  return outcome === null ? 'Not verified' : outcomeTitle(outcome, narrative);
}

/** "2 of 3 gates passed, after 3 passes and 2 repairs." */
export function evidenceSummary({ gates, passes, repairs, caveat }: Evidence): string {
  if (passes.length === 0) return 'No gate has run yet.';
  const passed = gates.filter(({ verdict }) => verdict === 'pass').length;
  const effort = `, after ${count(passes.length, 'pass', 'passes')} and ${count(repairs, 'repair')}`;
  const tally = `${passed} of ${count(gates.length, 'gate')} passed${passes.length > 1 ? effort : ''}.`;
  return caveat ? `${caveat} ${tally}` : tally;
}

/** What the gates leave to a reviewer, in one sentence. */
export function attentionText({
  test_changes,
  narrative,
  review,
  gates,
  passes,
}: Evidence): string | undefined {
  const tally = (items: readonly unknown[], one: string, many: string): string[] =>
    items.length > 0 ? [count(items.length, one, many)] : [];
  const items = [
    ...tally(
      test_changes.filter(({ standing }) => standing !== 'restored'),
      'test change',
      'test changes',
    ),
    ...tally(
      narrative.filter(({ holds }) => !holds),
      'narrative gate that nobody has confirmed',
      'narrative gates that nobody has confirmed',
    ),
    ...tally(
      review?.findings.filter(({ status }) => status !== 'fixed') ?? [],
      'review finding that was not fixed',
      'review findings that were not fixed',
    ),
    ...tally(
      gates.flatMap(({ proof }) => [...(proof?.pass_either_way ?? []), ...(proof?.notice_nothing ?? [])]),
      'added test that proves nothing',
      'added tests that prove nothing',
    ),
    ...tally(
      passes.at(-1)?.not_run?.filter(mayFailAChange) ?? [],
      'step of CI that was not run here',
      'steps of CI that were not run here',
    ),
  ];
  return items.length > 0 ? `Look at: ${items.join('; ')}.` : undefined;
}

/** "G2 pytest". A detected gate is named after its check, and says so once. */
export function gateName({ id, check }: Pick<GateResult, 'id' | 'check'>): string {
  return id === check ? id : `${id} ${check}`;
}

export function verdictWord({ verdict, cached }: GateResult): string {
  return verdict === null ? 'not reached' : `${verdict}${cached ? ' (cached)' : ''}`;
}

export function gateNotes(gate: GateResult): string[] {
  return [...gate.notes, ...proofLines(gate)];
}

/** "12,400 tokens, $0.08": only what was reported. */
export function usageText(usages: readonly Usage[]): string {
  const { tokens, usd } = totalSpending(usages);
  const figures = [
    tokens !== null && `${tokens.toLocaleString('en-US')} tokens`,
    usd !== null && `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`,
  ];
  return figures.filter(Boolean).join(', ') || 'no usage reported';
}

export function costText({ calls }: Evidence): string {
  if (calls.length === 0) return 'no provider call';
  const usages = calls.map(({ usage }) => usage);
  const silent = usages.filter((usage) =>
    Object.values(usage).every((figure) => figure === undefined),
  ).length;
  const partly = silent > 0 && silent < calls.length ? ` (${silent} reported no usage)` : '';
  return `${count(calls.length, 'provider call')}, ${usageText(usages)}${partly}`;
}

/** What `--prove` found. A plan stops at the tests that it needs, and its own gate tells of those. */
export function proofLines({ proof }: GateResult): string[] {
  if (!proof || (proof.runs !== undefined && !proof.unnoticed)) return [];
  const {
    fail_without: proving,
    pass_either_way,
    notice_nothing = [],
    untried = [],
    unnoticed = [],
    runs,
  } = proof;
  const added = proving.length + pass_either_way.length + notice_nothing.length + untried.length;
  const listing = (title: string, items: readonly string[], why = ''): string[] =>
    items.length > 0 ? [`${title}: ${listSome(items, 10)}${why}`] : [];
  const effort = runs ? `, in ${count(runs, 'run')} on code that was broken on purpose` : '';
  return [
    added === 0
      ? 'No test was added, so none proves this change.'
      : `${count(added, 'test')} added: ${proving.length} ${proving.length === 1 ? 'proves' : 'prove'} this change${effort}.`,
    ...listing('proves nothing', pass_either_way, ' (passes without the change too)'),
    ...listing('proves nothing', notice_nothing, ' (passes when the changed code is broken)'),
    ...listing('not tried on broken code', untried),
    ...listing(
      'no test notices a break in',
      unnoticed.map((site) => `${site.name} (${formatPlace(site)})`),
    ),
  ];
}
