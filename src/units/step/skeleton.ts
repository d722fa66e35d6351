import type { Tier } from '../../core/check.ts';
import { oneLine } from '../../core/source-text.ts';
import { formatMarker, type NamedCheck } from './markers.ts';

interface Plan {
  number: string;
  unit: string;
  goal: string;
  checks: readonly NamedCheck[];
}

const CLAIMS: Record<Tier, string> = {
  T0: 'The static check passes.',
  T1: 'The suite passes.',
  T2: 'The script passes.',
  T3: 'The oracle passes.',
};

/** A step file for a person to fill in, with a gate for each check. */
export function skeletonStep({ number, unit, goal, checks }: Plan): string {
  // On one line and indented, a goal can be neither a heading nor a header field.
  const line = oneLine(goal);
  const gates = checks.map(
    (check, index) => `    G${index + 1}  ${CLAIMS[check.tier]} ${formatMarker(check)}`,
  );
  const parts = [
    `step.${number}.txt -- ${line}`.trimEnd(),
    `Step:     ${number}\nUoW:      ${unit}\nProof:    tests (or none, for a refactoring or prose)`,
    '## (0) Status',
    '## (1) Ground truth',
    `## (2) What ${unit} delivers`,
    line && `    D1  ${line}`,
    '    A deliverable that ends in [test: FILE::NAME] needs that test to pass, and to prove something.',
    '## (3) Verification gates',
    gates.join('\n'),
    '## (4) LOCKs',
    '    A lock that ends in [keep: GLOB] fails the work if it changes those files.',
    '## (5) Open questions',
    '## (6) Acceptance',
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}
