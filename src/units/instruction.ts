import type { ReviewStep } from '../review/steps.ts';

/** Work, for which the skill has a handler file. */
type WorkStep = 'implement' | 'repair' | 'reflexion' | ReviewStep;
/** One command to run. */
type CommandStep = 'resume' | 'check' | 'verifier' | 'verify' | 'close';
/** Where an agent stops. */
type LastStep = 'person' | 'finished';

/** The one thing to do next. */
export interface Instruction {
  step: WorkStep | CommandStep | LastStep;
  text: string;
  /** What it concerns: failures, findings or reasons. These are others' words. */
  details: string[];
  /** The command that ends the step. */
  next?: string;
}
