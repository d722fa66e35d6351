import type { Purpose } from '../checks/lab.ts';
import type { Gate } from '../model/check.ts';
import type { Diff } from '../model/diff.ts';
import type { Base, GateResult, Loss } from '../model/gate-result.ts';
import type { Finding } from '../model/review/findings.ts';
import type { Ruling } from '../model/review/review.ts';
import type { NarrativeGate } from '../model/step/gates.ts';
import type { Question } from '../model/step/questions.ts';
import type { InheritedMode } from '../model/unit.ts';
import type { Relay } from '../providers/provider.ts';

/** What happens on the way. How a workflow ends is its result, not an event. */
export type Event =
  | { kind: 'pass-started'; title: string; base: Base; gates: readonly Gate[] }
  | { kind: 'run-started'; check: string; purpose: Purpose }
  | { kind: 'gate-finished'; result: GateResult }
  | { kind: 'call-started'; provider: string; task: string }
  | { kind: 'activity'; line: string }
  | { kind: 'proposal'; provider: string; summary: string; diff: Diff }
  | { kind: 'review-step'; step: string; findings: readonly Finding[] }
  | { kind: 'ruling'; ruling: Ruling }
  | { kind: 'test-changes'; losses: readonly Loss[]; diff: Diff }
  | {
      kind: 'plan';
      unit: string;
      step: string;
      delivers?: string;
      locks?: string;
      mayChange: readonly string[];
      gates: readonly Gate[];
      narrative: readonly NarrativeGate[];
    }
  | { kind: 'note' | 'warning' | 'heading'; text: string };

export type Decision = { choice: 'apply' | 'decline' } | { choice: 'send-back'; note: string };

export interface Person {
  confirm(question: string): Promise<boolean>;
  /** Gives the lean, or what the person says in its place. */
  answer(question: Question): Promise<string>;
  /** On the proposal that was just shown. */
  decide(): Promise<Decision>;
  relay: Relay;
}

export interface Ports {
  emit(event: Event): void;
  /** There is none without a terminal. */
  person?: Person;
  signal: AbortSignal;
  /** The words, environment and folder that b3ubot was started with. */
  typed: readonly string[];
  shell: NodeJS.ProcessEnv;
  cwd: string;
}

/** The flags that more than one workflow reads. */
export interface Options {
  yes?: boolean;
  provider?: string;
  maxRepairs?: number;
  goal?: string;
  base?: string;
  jobs?: number;
  gate?: readonly string[];
  /** `false` makes everything run. */
  cache?: boolean;
  inherited?: InheritedMode;
  acceptTestChanges?: boolean;
  prove?: boolean;
}
