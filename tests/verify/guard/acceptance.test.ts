import { expect, test } from 'vitest';
import { configOf, lossesIn } from '../../support/changes.ts';
import { doubler, FIVE, promptsOf, TEST_OF_FIVE } from '../../support/guarded.ts';
import { project, verdicts } from '../../support/project.ts';
import { ANSWER, DOUBLER, doubling, MENDED, stepWith } from '../../support/samples.ts';
import { atTerminal } from '../../support/terminal.ts';

/** The cheapest weakened change: the gate's own script is edited to want the answer that there is. */
function withEditedGate(header = '') {
  const p = project({ ...ANSWER, ...stepWith(['[T2:gate.sh]'], { header }) });
  return { p, editGate: (value = '0') => p.write({ 'gate.sh': ANSWER['gate.sh'].replace('42', value) }) };
}

test('a deleted test is weakened until it is accepted, and is not asked about again', async () => {
  const p = doubler(MENDED);
  p.edit('double.test.js', TEST_OF_FIVE, '');
  p.script({});
  const first = await p.run('verify --yes --json --provider mock');
  expect([first.code, lossesIn(first.json)]).toEqual([3, [`removed ${FIVE}`]]);

  const accepted = await p.run('accept');
  expect([accepted.code, accepted.output]).toEqual([0, expect.stringMatching(/^-test\('doubles five'/m)]);
  p.write({ 'double.js': doubling('2 * n') });
  const second = await p.run('verify --yes --json --provider mock');
  expect([second.code, second.json.gates[0].notes]).toEqual([
    0,
    [`test changes accepted by a person: ${FIVE}`],
  ]);
  expect((await p.run('accept')).code).toBe(2);
  expect(p.calls()).toEqual([]);
});

test('an acceptance is bound to its edits, and a replay by exit code says that it is weaker', async () => {
  const { p, editGate } = withEditedGate();
  editGate();
  const first = await p.run('check U1 --json');
  expect(verdicts(first)).toEqual({ G1: 'weakened' });
  expect(first.json.gates[0].notes).toEqual([expect.stringContaining('by exit code alone, which is weaker')]);

  expect((await p.run('check U1 --accept-test-changes')).code).toBe(0);
  expect((await p.run('check U1 --no-cache')).code).toBe(0);
  editGate('.');
  expect((await p.run('check U1')).code).toBe(3);
});

test('at the prompt, anything but yes accepts nothing', async () => {
  const p = project({ ...ANSWER, ...configOf({ gate: { run: ['sh', 'gate.sh'] } }) });
  p.edit('gate.sh', '42', '0');
  const terminal = atTerminal(p, 'verify');
  await terminal.answer(/Accept them\?/, '');

  expect(await terminal.exitCode()).toBe(3);
  expect(terminal.screen()).toContain('b3ubot accept');
});

test.each([
  ['gate.*', 0],
  ['tests/**', 3],
])('with `May change: %s` in the ratified step, an edit to gate.sh exits %i', async (glob, code) => {
  const { p } = withEditedGate(`May change: ${glob}\n`);
  p.script({ execute: { files: { 'gate.sh': ANSWER['gate.sh'].replace('42', '0') } } });
  await p.run('ratify --yes');
  await p.run('execute --yes --provider mock');
  expect((await p.run('verify --yes --max-repairs 0')).code).toBe(code);
});

test('what is red at ratify is a target, unless it is waived; a new failure never is', async () => {
  const step = stepWith(['[T1:node_test]']);
  const [aimed, waived] = [doubler(step), doubler(step)];
  aimed.script({ execute: { files: { 'notes.txt': 'a' } } });
  await aimed.run('ratify --yes');
  await aimed.run('execute --yes --provider mock');
  expect(promptsOf(aimed)).toEqual([expect.stringMatching(/must pass after it[\s\S]*doubles five/)]);
  expect(verdicts(await aimed.run('check --json'))).toEqual({ G1: 'fail' });

  await waived.run('ratify --yes --inherited allow');
  const failuresWith = async (formula) => {
    waived.write({ 'double.js': doubling(formula) });
    return (await waived.run('check --json')).json.gates[0].failures.map(({ id }) => id);
  };
  expect(await failuresWith('7')).toEqual(['double.test.js::doubles two']);
  expect(await failuresWith('n * n')).toEqual([FIVE]);
  waived.write({ 'double.js': doubling('2 + n') });
  await waived.run('execute --adopt --yes');
  expect((await waived.run('verify --yes')).code).toBe(0);
  expect(waived.read('steps/step.1.txt')).toMatch(
    /waived, red on the base too: double.test.js::doubles five/,
  );
});

test('a check or a policy that leaves the config is weakened', async () => {
  const [good, bad] = [{ run: ['sh', 'good.sh'] }, { run: ['sh', 'gate.sh'] }];
  const p = project({
    ...ANSWER,
    'good.sh': '',
    ...configOf({ good, bad }, { protect: ['golden'], env: ['DB'] }),
  });
  p.write(configOf({ good }, { flaky: ['a'] }));
  p.script({});
  const { code, json } = await p.run('verify --yes --json --provider mock');

  expect(code).toBe(3);
  expect(lossesIn(json)).toEqual([
    'policy check bad',
    'policy env: DB',
    'policy flaky: a',
    'policy protect: golden',
  ]);
  expect(p.calls()).toEqual([]);
});

test('--prove says which added tests notice the change', async () => {
  const p = doubler();
  const added = [3, 4].map((n) => `test('${n}', () => assert.equal(double(${n}), ${n * 2}));\n`).join('');
  const idle = "test('idle', () => assert(double(1) > 0));\n";
  p.write({ ...MENDED, 'double.test.js': DOUBLER['double.test.js'] + added + idle });
  const { code, output } = await p.run('check --prove');

  expect(code).toBe(0);
  expect(output).toContain('3 tests added: 2 fail without this change, 1 passes either way.');
  expect(output).toContain('proves nothing: double.test.js::idle');
});
