import type { QueuedUnit } from '../core/backlog.ts';
import type { Gate } from '../core/check.ts';
import type { Base, GateResult, Weakening } from '../core/gate-result.ts';
import type { Finding, ReviewRuling } from '../core/review.ts';
import type { InheritedMode, Narrative, Question } from '../core/unit.ts';
import type { Diff } from '../repo/patches.ts';

/** What happens on the way. How a workflow ends is its result, not an event. */
export type ProgressEvent =
  | { kind: 'pass-started'; title: string; base: Base; gates: readonly Gate[] }
  | { kind: 'run-started'; check: string; purpose: Purpose }
  | { kind: 'gate-finished'; result: GateResult }
  | { kind: 'call-started'; provider: string; task: string }
  | { kind: 'activity'; line: string }
  | { kind: 'waiting'; text: string; until: Date }
  | {
      kind: 'proposal';
      summary: string;
      diff: Diff;
      preview?: Preview;
      since?: { title: string; diff: Diff };
    }
  | { kind: 'preview'; preview: Preview }
  | { kind: 'review-step'; step: string; findings: readonly Finding[] }
  | { kind: 'restoring'; diff: Diff }
  | { kind: 'ruling'; ruling: ReviewRuling }
  | { kind: 'test-changes'; weakenings: readonly Weakening[]; diff: Diff }
  | {
      kind: 'plan';
      unit: string;
      step: string;
      delivers?: string;
      locks?: string;
      mayChange: readonly string[];
      gates: readonly Gate[];
      narrative: readonly Narrative[];
      questions: readonly Question[];
    }
  | { kind: 'backlog'; units: readonly QueuedUnit[]; changed?: QueuedUnit }
  | { kind: 'note' | 'warning' | 'heading'; text: string };

/** What is known of a proposal before it is applied. */
export interface Preview {
  /** The gates that ran on it, in a copy. */
  gates: readonly GateResult[];
  untried: readonly string[];
  /** Why those did not, if they were meant to. */
  obstacle?: string;
  /** The tests and test settings that it changes or deletes. */
  testFiles: readonly string[];
  /** What the rules take for shortcuts, while no suite has run to settle that. */
  suspects: readonly string[];
  locks?: string;
}

export type Decision =
  | { choice: 'apply' | 'decline' | 'try' }
  | { choice: 'send-back'; note: string }
  | { choice: 'edit' | 'leave-out'; files: string[] };

/** What a person may do with a proposal, besides applying it or declining. */
export interface Offer {
  choices: readonly Exclude<Decision['choice'], 'apply' | 'decline'>[];
  files: readonly string[];
  /** What applying it accepts too, such as "2 test changes". */
  accepts?: string;
}

export interface Prompter {
  confirm(question: string): Promise<boolean>;
  /** On the plan that was just shown. Gives the person's own answers by question, or nothing if they turn it down. */
  ratify(unit: string, questions: readonly Question[]): Promise<Map<string, string> | undefined>;
  /** On the proposal that was just shown. Absent where the person is shown only the finished work. */
  decide?(offer: Offer): Promise<Decision>;
  /** Opens these files in the person's editor, and waits. Throws if that fails. */
  edit(folder: string, files: readonly string[]): void;
  /** For each gate, whether it holds, or nothing if the person does not say. */
  judge(gates: readonly Narrative[]): Promise<(boolean | undefined)[]>;
  /** Shows a prompt to carry to a chat window, and gives the reply. */
  relay(prompt: string): Promise<string>;
}

export interface Ports {
  emit(event: ProgressEvent): void;
  /** There is none without a terminal. */
  prompter?: Prompter;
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
  waitForLimit?: boolean;
  maxRepairs?: number;
  goal?: string;
  base?: string;
  jobs?: number;
  gate?: readonly string[];
  /** `false` makes everything run. */
  cache?: boolean;
  inherited?: InheritedMode;
  acceptTestChanges?: boolean;
  /** The JSON of an earlier run, whose acceptances hold for this one. */
  acceptedIn?: string;
  prove?: boolean;
  /** Each gate says what made it run. */
  why?: boolean;
  /** A gate may answer with the first failure that it confirms. */
  stopsAtRed?: boolean;
  /** Judges git's index in place of the working tree. */
  staged?: boolean;
  isolate?: boolean;
  /** What a unit must keep green beside its step's own gates. */
  moreGates?: readonly Gate[];
}

export type Purpose =
  'run' | 'rerun' | 'fix' | 'base' | 'replay' | 'control' | 'experiment' | 'proof' | 'mutant';
