import { expect, test } from 'vitest';
import { fitToCommit } from '../../../src/units/evidence/frozen.ts';
import { evidenceWith, gateResult } from '../../support/evidence.ts';

test("what is committed holds nothing that an oracle said, and none of this machine's log files", () => {
  const saying = (text) => ({ failures: [{ id: text, message: text }], notes: [text], excerpt: text });
  const gates = [
    gateResult('G1', 'fail', { ...saying('in the open'), log: '/a/log' }),
    gateResult('G2', 'fail', { ...saying('held out'), tier: 'T3' }),
  ];
  const evidence = evidenceWith('goal', { gates });
  const text = JSON.stringify(fitToCommit({ ...evidence, passes: [{ ...evidence.passes[0], gates }] }));

  expect(text).toContain('in the open');
  expect(text).not.toMatch(/held out|\/a\/log/);
});
