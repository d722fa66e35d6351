import { expect, test } from 'vitest';
import { configOf, lossesIn } from '../../support/changes.ts';
import { DOUBLES_FIVE_ID, DOUBLES_FIVE_LINE, doubleProject, promptsOf } from '../../support/guarded.ts';
import { project, verdicts } from '../../support/project.ts';
import { doubleSource, FIXED_DOUBLE, stepWith, WRONG_ANSWER_PROJECT } from '../../support/samples.ts';
import { atTerminal } from '../../support/terminal.ts';

/** The cheapest weakened change: the gate's own script is edited to want the answer that there is. */
function withEditedGate(header = '') {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]'], { header }) });
  return {
    repo,
    editGate: (value = '0') =>
      repo.write({ 'gate.sh': WRONG_ANSWER_PROJECT['gate.sh'].replace('42', value) }),
  };
}

test('a deleted test is weakened until it is accepted, and is not asked about again', async () => {
  const repo = doubleProject(FIXED_DOUBLE);
  repo.edit('double.test.js', DOUBLES_FIVE_LINE, '');
  repo.script({});
  const first = await repo.run('verify --yes --json --provider mock');
  expect([first.code, lossesIn(first.json)]).toEqual([3, [`removed ${DOUBLES_FIVE_ID}`]]);

  const accepted = await repo.run('accept');
  expect([accepted.code, accepted.output]).toEqual([0, expect.stringMatching(/^-test\('doubles five'/m)]);
  repo.write({ 'double.js': doubleSource('2 * n') });
  const second = await repo.run('verify --yes --json --provider mock');
  expect([second.code, second.json.gates[0].notes]).toEqual([
    0,
    [`test changes accepted by a person: ${DOUBLES_FIVE_ID}`],
  ]);
  expect((await repo.run('accept')).code).toBe(2);
  expect(repo.calls()).toEqual([]);
});

test('an acceptance is bound to its edits, and a replay by exit code says that it is weaker', async () => {
  const { repo, editGate } = withEditedGate();
  editGate();
  const first = await repo.run('check U1 --json');
  expect(verdicts(first)).toEqual({ G1: 'weakened' });
  expect(first.json.gates[0].notes).toEqual([expect.stringContaining('by exit code alone, which is weaker')]);

  expect((await repo.run('check U1 --accept-test-changes')).code).toBe(0);
  expect((await repo.run('check U1 --no-cache')).code).toBe(0);
  editGate('.');
  expect((await repo.run('check U1')).code).toBe(3);
});

test('at the prompt, anything but yes accepts nothing', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...configOf({ gate: { run: ['sh', 'gate.sh'] } }) });
  repo.edit('gate.sh', '42', '0');
  const terminal = atTerminal(repo, 'verify');
  await terminal.answer(/Accept them\?/, '');

  expect(await terminal.exitCode()).toBe(3);
  expect(terminal.screen()).toContain('b3ubot accept');
});

test.each([
  ['gate.*', 0],
  ['tests/**', 3],
])('with `May change: %s` in the ratified step, an edit to gate.sh exits %i', async (glob, code) => {
  const { repo } = withEditedGate(`May change: ${glob}\n`);
  repo.script({ execute: { files: { 'gate.sh': WRONG_ANSWER_PROJECT['gate.sh'].replace('42', '0') } } });
  await repo.run('ratify --yes');
  await repo.run('execute --yes --provider mock');
  expect((await repo.run('verify --yes --max-repairs 0')).code).toBe(code);
});

test('what is red at ratify is a target, unless it is waived; a new failure never is', async () => {
  const step = stepWith(['[T1:node_test]']);
  const unproved = stepWith(['[T1:node_test]'], { header: 'Proof: none\n' });
  const [aimed, waived] = [doubleProject(step), doubleProject(unproved)];
  aimed.script({ execute: { files: { 'notes.txt': 'a' } } });
  await aimed.run('ratify --yes');
  await aimed.run('execute --yes --provider mock');
  expect(promptsOf(aimed)).toEqual([expect.stringMatching(/must pass after it[\s\S]*doubles five/)]);
  expect(verdicts(await aimed.run('check --json'))).toEqual({ G1: 'fail' });

  await waived.run('ratify --yes --inherited allow');
  const failuresWith = async (formula) => {
    waived.write({ 'double.js': doubleSource(formula) });
    return (await waived.run('check --json')).json.gates[0].failures.map(({ id }) => id);
  };
  expect(await failuresWith('7')).toEqual(['double.test.js::doubles two']);
  expect(await failuresWith('n * n')).toEqual([DOUBLES_FIVE_ID]);
  waived.write({ 'double.js': doubleSource('2 + n') });
  await waived.run('execute --adopt --yes');
  expect((await waived.run('verify --yes')).code).toBe(0);
  expect(waived.read('steps/step.1.txt')).toMatch(
    /waived, red on the base too: double.test.js::doubles five/,
  );
});

test('a check or a policy that leaves the config is weakened', async () => {
  const [good, bad] = [{ run: ['sh', 'good.sh'] }, { run: ['sh', 'gate.sh'] }];
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    'good.sh': '',
    ...configOf({ good, bad }, { protect: ['golden'], env: ['DB'] }),
  });
  repo.write(configOf({ good }, { flaky: ['a'] }));
  repo.script({});
  const { code, json } = await repo.run('verify --yes --json --provider mock');

  expect(code).toBe(3);
  expect(lossesIn(json)).toEqual([
    'policy check bad',
    'policy env: DB',
    'policy flaky: a',
    'policy protect: golden',
  ]);
  expect(repo.calls()).toEqual([]);
});
