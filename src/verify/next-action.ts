import type { GateResult, Pass, Weakening } from '../core/gate-result.ts';
import { isAllInSource, listWeakenings, passOutcome } from '../core/gate-result.ts';
import type { Verdict } from '../core/verdict.ts';

/** What follows a pass. `verify`, `check`, `next`, `status` and the Stop hook all ask this one question. */
export type NextAction =
  | { kind: 'done' }
  /** A gate could not run. No edit to the code mends that, whatever else failed. */
  | { kind: 'fix-environment'; remedy?: string }
  | { kind: 'repair'; hidesLaterGates: boolean; remedy?: string }
  /** The old tests cannot run confined, so only a person can say whether they still hold. */
  | { kind: 'settle-unreplayed'; why?: string }
  | { kind: 'settle-test-changes'; isInSource: boolean }
  | { kind: 'settle-old-failures'; remedy?: string }
  | { kind: 'settle-flaky-tests' };

export function nextAction(pass: Pass): NextAction {
  if (passOutcome(pass) === 'green') return { kind: 'done' };
  const having = (...verdicts: (Verdict | null)[]): GateResult[] =>
    pass.gates.filter(({ verdict }) => verdicts.includes(verdict));
  const firstRemedy = (gates: GateResult[]): string | undefined => gates.find(({ remedy }) => remedy)?.remedy;
  const [stuck, inherited] = [having('error', 'timeout'), having('inherited')];
  if (stuck.length > 0) return { kind: 'fix-environment', remedy: firstRemedy(stuck) };
  if (having('fail').length > 0)
    return {
      kind: 'repair',
      remedy: firstRemedy(having('fail')),
      hidesLaterGates: pass.tree === pass.base.tree && having(null).length > 0,
    };
  const weakenings = listWeakenings(pass);
  if (weakenings.length > 0 && weakenings.every(({ cause }) => cause === 'unreplayed'))
    return { kind: 'settle-unreplayed', why: weakenings[0]?.message };

  if (having('weakened').length > 0)
    return { kind: 'settle-test-changes', isInSource: isAllInSource(pass.gates) };
  if (inherited.length > 0) return { kind: 'settle-old-failures', remedy: firstRemedy(inherited) };
  return { kind: 'settle-flaky-tests' };
}

/** Whether the gates ran, and found something that an edit can mend. */
export function needsEdit({ kind }: NextAction): boolean {
  return kind === 'repair' || kind === 'settle-test-changes';
}

/** What a provider is asked to mend: failures, and what it weakened itself. A person's test changes are theirs to settle. */
export function repairableGates(pass: Pass, providersFiles: readonly string[]): GateResult[] {
  const isProviders = ({ cause, edits, by_person }: Weakening): boolean => {
    if (by_person || cause === 'unreplayed') return false;
    return edits.length > 0 ? edits.some((path) => providersFiles.includes(path)) : providersFiles.length > 0;
  };
  const action = nextAction(pass);
  // A failure with a remedy is about files that a provider's copy would lack.
  const needsPerson = action.kind === 'repair' && action.remedy !== undefined;
  return (needsEdit(action) && !needsPerson ? pass.gates : [])
    .map((gate) => ({ ...gate, weakened: gate.weakened.filter(isProviders) }))
    .filter(({ verdict, weakened }) => verdict === 'fail' || weakened.length > 0);
}
