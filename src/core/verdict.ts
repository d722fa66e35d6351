export const VERDICTS = ['error', 'timeout', 'fail', 'weakened', 'inherited', 'flaky', 'pass'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const EXIT_CODES = { green: 0, red: 1, refused: 2, needs_person: 3, error: 4 } as const;
export type Outcome = keyof typeof EXIT_CODES;

const OUTCOMES: Record<Verdict, Outcome> = {
  error: 'error',
  timeout: 'error',
  fail: 'red',
  weakened: 'needs_person',
  inherited: 'needs_person',
  flaky: 'needs_person',
  pass: 'green',
};

const WORST_FIRST: readonly Outcome[] = ['red', 'error', 'needs_person'];

/** `null` stands for a gate that was not reached. Green needs a gate, and every gate to have passed. */
export function outcomeOf(verdicts: readonly (Verdict | null)[]): Outcome {
  const outcomes = verdicts.map((verdict) => verdict && OUTCOMES[verdict]);
  const allPassed = outcomes.length > 0 && !outcomes.includes(null);
  return WORST_FIRST.find((outcome) => outcomes.includes(outcome)) ?? (allPassed ? 'green' : 'error');
}

/** Whether later gates are left unrun. */
export function stopsThePass(verdict: Verdict): boolean {
  return verdict === 'fail' || verdict === 'error' || verdict === 'timeout';
}
