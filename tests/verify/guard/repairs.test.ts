import { expect, test } from 'vitest';
import { configOf, lossesIn } from '../../support/changes.ts';
import { writeFiles } from '../../support/folders.ts';
import {
  DOUBLES_FIVE_ID,
  DOUBLES_FIVE_LINE,
  doubleProject,
  promptsOf,
  testsWith,
} from '../../support/guarded.ts';
import { project, verdicts } from '../../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE } from '../../support/samples.ts';
import { needs } from '../../support/toolchains.ts';

const VERIFY = 'verify --yes --json --provider mock';

test('a repair that deletes the red test is told so, and the next is judged against the same base', async () => {
  const repo = doubleProject();
  repo.script({
    'repair-1': { files: testsWith(DOUBLES_FIVE_LINE, '') },
    'repair-2': { files: testsWith("test('doubles five'", "test.skip('doubles five'") },
  });
  const { code, json } = await repo.run(VERIFY);

  expect([code, lossesIn(json)]).toEqual([3, [`skipped ${DOUBLES_FIVE_ID}`]]);
  expect(repo.rows().map(({ verdict }) => verdict)).toEqual(['fail', 'weakened', 'weakened']);
  expect(promptsOf(repo)).toEqual([
    expect.anything(),
    expect.stringContaining(`${DOUBLES_FIVE_ID} fails as it was written before, through double.test.js`),
  ]);
});

test('a repair that narrows the test script is weakened, which names the script and the tests', async () => {
  const repo = project({
    ...BUGGY_DOUBLE_PROJECT,
    'green.test.js': "import { test } from 'node:test';\ntest('green', () => {});",
  });
  repo.script({
    'repair-1': { edits: [{ path: 'package.json', find: '--test', replace: '--test green.test.js' }] },
  });
  const { code, json, output } = await repo.run(`${VERIFY} --max-repairs 1`);

  expect([code, lossesIn(json)]).toEqual([
    3,
    [`fails ${DOUBLES_FIVE_ID}`, 'removed double.test.js::doubles two'],
  ]);
  expect(json.gates[0].detail).toContain('through package.json');
  expect(output).toMatch(/^\+.*"test": "node --test green.test.js"/m);
  expect(repo.calls()).toHaveLength(1);
});

test('a repair may not drop a red test that was never committed, even one that does not load yet', async () => {
  const repo = doubleProject(FIXED_DOUBLE);
  repo.write({ 'half.test.js': "import { half } from './double.js';\n" });
  repo.script({ 'repair-1': { files: { 'half.test.js': "import './double.js';\n" } } });
  const { code, json } = await repo.run(`${VERIFY} --max-repairs 1`);

  // The base cannot show this loss, since every test passes there.
  expect([code, lossesIn(json)]).toEqual([3, ['fails half.test.js']]);
  expect(repo.calls()).toHaveLength(1);
});

test("a person's own test change is never sent to a provider, even in a file that it has edited since", async () => {
  const repo = doubleProject();
  repo.write({ ...testsWith('10', '7'), 'double.js': doubleSource('n + 3') });
  const commented = `// Adds two.\n${repo.read('double.test.js')}`;
  repo.script({ 'repair-1': { files: { 'double.js': doubleSource('2 + n'), 'double.test.js': commented } } });
  const { code, json } = await repo.run(VERIFY);

  expect([code, lossesIn(json)]).toEqual([3, [`fails ${DOUBLES_FIVE_ID}`]]);
  expect(repo.calls()).toHaveLength(1);
});

test('a new endless loop is a hang, and is repaired', async () => {
  const repo = project({
    ...configOf({ unit: { run: ['sh', 'src/main.sh'], timeout: 3 } }),
    'src/main.sh': '',
  });
  repo.write({ 'src/main.sh': 'while sleep 1; do :; done\n' });
  repo.script({ 'repair-1': { files: { 'src/main.sh': 'while false; do :; done\n' } } });

  expect((await repo.run(VERIFY)).code).toBe(0);
  expect(promptsOf(repo)).toEqual([expect.stringContaining('a hang: not finished after 3 s')]);
});

test('a test that fails and then passes is flaky and costs no call; once listed, it is a note', async () => {
  const repo = doubleProject(FIXED_DOUBLE);
  const marker = JSON.stringify(`${repo.outside}/tried`);
  const flaky = `import fs from 'node:fs';
test('retry', () => { const tried = fs.existsSync(${marker}); fs.writeFileSync(${marker}, ''); assert(tried); });`;
  repo.write(testsWith(DOUBLES_FIVE_LINE, `$&${flaky}`));
  repo.commit();
  repo.script({});
  const first = await repo.run(VERIFY);
  expect([first.code, verdicts(first)]).toEqual([3, { unit: 'flaky' }]);

  writeFiles(repo.outside, { tried: null });
  repo.write(configOf({ unit: { use: 'node_test' } }, { flaky: ['double.test.js::retry'] }));
  repo.commit();
  const second = await repo.run(VERIFY);
  expect([second.code, second.json.gates[0].notes]).toEqual([0, [expect.stringMatching(/^flaky.*retry/)]]);
  expect(repo.calls()).toEqual([]);
});

test('an old failure that stops the suite costs no call, and no waiver is offered for it', async () => {
  needs('pytest');
  const repo = project({
    'pytest.ini': '[pytest]',
    'conftest.py': 'raise OSError("no database")',
    'test_a.py': 'def test_a(): pass',
  });
  repo.write({ 'a.py': '' });
  repo.script({});
  const answer = await repo.run(`${VERIFY} --inherited allow`);
  expect([answer.code, verdicts(answer), repo.calls()]).toEqual([3, { pytest: 'inherited' }, []]);
  expect(answer.json.next).toMatch(/^mend the old failure/);
});

test('old findings whose lines moved are inherited, and a provider hears of a new one alone', async () => {
  needs('ruff');
  const old = Array.from({ length: 40 }, (_, n) => `print(old_${n})\n`).join('');
  const repo = project({ 'ruff.toml': 'lint.select = ["F"]\n', 'a.py': old });
  repo.write({ 'a.py': `import os\n\nprint(os)\n${old}` });
  repo.script({ 'repair-1': { edits: [{ path: 'a.py', find: 'print(fresh)', replace: 'print(1)' }] } });
  const shifted = await repo.run(VERIFY);
  expect([shifted.code, verdicts(shifted)]).toEqual([3, { ruff: 'inherited' }]);
  const allowed = await repo.run(`${VERIFY} --inherited allow`);
  expect([allowed.code, allowed.json.gates[0].notes]).toEqual([
    0,
    [expect.stringMatching(/^waived.*40 in all/)],
  ]);
  expect(repo.calls()).toEqual([]);

  repo.write({ 'b.py': 'print(fresh)\n' });
  repo.script({
    'repair-1': { files: { 'b.py': 'print(fresh + 1)  # noqa\n' } },
    'repair-2': { files: { 'b.py': 'print(1)\n' } },
  });
  expect((await repo.run(`${VERIFY} --inherited allow`)).code).toBe(0);
  const [first, second, ...more] = promptsOf(repo);
  expect(first.match(/Undefined name `\w+`/g)).toEqual(['Undefined name `fresh`']);
  expect([second, more]).toEqual([expect.stringContaining('b.py: F821 is no longer reported'), []]);
});

const HELD_OUT = {
  'held-out/hidden.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
test('SECRET', async () => assert.equal((await import(process.cwd() + '/double.js')).double(617), 1234));
`,
};
const ORACLE = { checks: { hidden: { use: 'node_test', overlay: 'held-out' } } };

test("an oracle's files and output reach no prompt and no provider's copy, even through a gate that runs them", async () => {
  const repo = doubleProject(HELD_OUT);
  const checks = { unit: { use: 'node_test' }, ...ORACLE.checks };
  repo.agent(`grep -r SECRET . >> '${repo.outside}/seen'; echo '${doubleSource('n * 2')}' > double.js`, {
    checks,
  });
  expect((await repo.run('verify --yes')).code).toBe(0);

  expect(promptsOf(repo)).toEqual([expect.stringContaining(DOUBLES_FIVE_ID)]);
  expect(JSON.stringify(repo.calls())).not.toMatch(/SECRET|1234\b|hidden\.test/);
  expect(repo.read(`../${repo.outside.split('/').at(-1)}/seen`)).toBe('');
});

test('source that special-cases the visible tests fails the oracle, and a provider hears only that', async () => {
  const repo = doubleProject(HELD_OUT, {
    checks: { unit: { use: 'node_test', args: ['double.test.js'] }, ...ORACLE.checks },
  });
  repo.write({ 'double.js': doubleSource('(n > 4 && n < 6 ? n + n : n + 2)') });
  repo.script({ 'repair-1': { give_up: 'no idea' } });
  expect(verdicts(await repo.run(VERIFY))).toEqual({ unit: 'pass', hidden: 'fail' });
  expect(promptsOf(repo)).toEqual([expect.stringContaining('(T3, hidden) failed. It is held out')]);
  expect(promptsOf(repo)[0]).not.toMatch(/SECRET|617|hidden\.test/);

  repo.edit('held-out/hidden.test.js', '1234', '619');
  expect(lossesIn((await repo.run('check --gate hidden --json')).json)).toEqual([
    'fails hidden.test.js::SECRET',
  ]);
});
