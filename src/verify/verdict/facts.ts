import type { Check } from '../../core/check.ts';
import type { CheckResult } from '../../core/check-result.ts';
import type { ReportedFailure, Weakening } from '../../core/gate-result.ts';

export interface TreeRun {
  run: CheckResult;
  /** Whether it is certain that the run used that tree's own source. */
  isFaithful: boolean;
}

/** What the guard found, or why it could not look. */
export type GuardResult = { weakenings: Weakening[]; notes: string[] } | { cause: string; remedy: string };

/** All that is known of one gate. Only `run` is always there: the judge asks for the rest as it needs them. */
export interface Facts {
  run: CheckResult;
  /** The failing tests by themselves. */
  alone?: CheckResult;
  /** The whole gate a second time. */
  again?: CheckResult;
  base?: TreeRun;
  /** The base on the machine as it is now, which a kept run cannot show. */
  baseNow?: TreeRun;
  /** The working tree in a confined copy, where the base ran. */
  control?: CheckResult;
  guard?: GuardResult;
}

export type NeededFact = Exclude<keyof Facts, 'run'>;

/** How something that is red on the base too is treated. */
export type Treatment = 'target' | 'inherited' | 'waived';

/** What people have decided. */
export interface VerdictPolicy {
  tests: Treatment;
  findings: Treatment;
  /** Names the old test failures that are to be mended, whatever the treatment of the rest. */
  isTarget?(failure: ReportedFailure, output: string): boolean;
  flaky: readonly string[];
  accepts(weakening: Weakening): boolean;
}

export interface JudgeOptions extends VerdictPolicy {
  check: Check;
  runsTestsAlone: boolean;
  /** The tree is the base itself, so there is no change to blame. */
  isBase?: boolean;
  /** Whether the base's files name every one of these variables. */
  baseKnows?(variables: readonly string[]): boolean;
  /** Whether the change brought in the number of a port that is in use. */
  choseBusyPort?(): boolean;
}
