import type { GateResult } from '../../core/gate-result.ts';
import { count, listSome } from '../../core/text.ts';
import { ADOPTED_ID } from '../../core/unit.ts';
import { totalSpending, type Usage } from '../../core/usage.ts';
import { OUTCOME_WORDS } from '../../core/wording.ts';
import type { Evidence } from './evidence.ts';

export function evidenceTitle({ unit, goal }: Evidence): string {
  return unit === null || unit === ADOPTED_ID || goal === '' ? goal || unit || 'Check' : `${unit}: ${goal}`;
}

export function outcomeWord({ outcome }: Evidence): string {
  return outcome === null ? 'Not verified' : OUTCOME_WORDS[outcome];
}

/** "2 of 3 gates passed, after 3 passes and 2 repairs." */
export function evidenceSummary({ gates, passes, repairs, caveat }: Evidence): string {
  if (passes.length === 0) return 'No gate has run yet.';
  const passed = gates.filter(({ verdict }) => verdict === 'pass').length;
  const effort = `, after ${count(passes.length, 'pass', 'passes')} and ${count(repairs, 'repair')}`;
  const tally = `${passed} of ${count(gates.length, 'gate')} passed${passes.length > 1 ? effort : ''}.`;
  return caveat ? `${tally} ${caveat}` : tally;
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

/** What `--prove` found. */
export function proofLines({ proof }: GateResult): string[] {
  if (!proof) return [];
  const [telling, idle] = [proof.fail_without.length, proof.pass_either_way.length];
  if (telling + idle === 0) return ['No test was added, so none proves this change.'];
  const fail = `${telling} ${telling === 1 ? 'fails' : 'fail'} without this change`;
  const pass = `${idle} ${idle === 1 ? 'passes' : 'pass'} either way`;
  const idlers = idle > 0 ? [`proves nothing: ${listSome(proof.pass_either_way, 10)}`] : [];
  return [`${count(telling + idle, 'test')} added: ${fail}, ${pass}.`, ...idlers];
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
