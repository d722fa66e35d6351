import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseStep, printStep } from '../../src/syntax/step-file/step-file.ts';
import { withRecord } from '../../src/units/step/records.ts';
import { STAMPS } from '../../src/units/step/stamps.ts';
import { writeFiles } from '../support/folders.ts';
import { project, verdicts } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, FIXED_DOUBLE, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { needs } from '../support/toolchains.ts';

const REPAIRING = 'verify --yes --json --provider mock';

function withProvider(files) {
  const repo = project(files);
  repo.script({ 'repair-1': { files: { 'note.txt': 'wasted' } } });
  return repo;
}

test('a one-line fix gets a verdict from one command, with no step file, config or key', async () => {
  const repo = project(BUGGY_DOUBLE_PROJECT);
  repo.write(FIXED_DOUBLE);
  const { code, output } = await repo.run('verify --yes');
  expect(output).toMatch(/node_test.*2 passed/);
  expect(output).toContain(repo.git('rev-parse', '--short=7', 'HEAD'));
  expect([code, repo.git('status', '--porcelain', '--ignored')]).toEqual([0, ' M double.js']);
});

test.each([
  [
    'the program is not installed',
    { 'b3ubot.yaml': 'checks: { unit: { run: [no-such-runner] } }\nallow: [no-such-runner]' },
    'install no-such-runner',
  ],
  [
    'node_modules is missing',
    { 'package.json': '{ "scripts": { "test": "jest" }, "devDependencies": { "jest": "30" } }' },
    'npm install',
  ],
])('when %s, the install command is shown and no model is called', async (_, files, install) => {
  const repo = withProvider(files);
  const answer = await repo.run(REPAIRING);
  expect([answer.code, Object.values(verdicts(answer)), repo.calls()]).toEqual([4, ['error'], []]);
  expect(answer.json.next).toContain(install);
});

test('a compiled Python project that was never installed costs no call', async () => {
  needs('pytest');
  const repo = withProvider({
    'setup.py': 'setup(name="shop", ext_modules=[Extension("shop._fast", ["fast.c"])])',
    'pytest.ini': '[pytest]',
    'src/shop/__init__.py': '',
    'tests/conftest.py': 'import shop',
    'tests/test_shop.py': 'def test_opens(): pass',
  });
  const answer = await repo.run(REPAIRING);
  expect([answer.code, verdicts(answer), repo.calls()]).toEqual([4, { pytest: 'error' }, []]);
  expect(answer.json.next).toContain('pip install -e .');
});

test("a monorepo's suite gets the same verdict from any folder, with paths from the root", async () => {
  needs('pytest');
  const repo = project({
    'services/api/pyproject.toml': '[tool.pytest.ini_options]\n',
    'services/api/rate.txt': '2',
    'services/api/tests/test_rate.py':
      'def test_found(): open("rate.txt")\ndef test_rate(): assert open("rate.txt").read() == "3"',
    'web/index.html': '',
  });
  for (const folder of ['web', 'services/api/tests']) {
    const { code, json } = await repo.run('check --json', { cwd: join(repo.root, folder) });
    expect([code, json.gates]).toMatchObject([
      1,
      [{ tests: { passed: 1, failed: 1 }, failures: [{ id: 'services/api/tests/test_rate.py::test_rate' }] }],
    ]);
  }
});

test('dependencies in a .venv that is not activated are used', async () => {
  needs('python');
  const repo = project({
    '.gitignore': '.venv\n',
    'test_it.py':
      'import unittest, only_here\nclass A(unittest.TestCase):\n  def test_it(self): self.assertTrue(only_here.YES)',
  });
  const run = (program, ...args) => execFileSync(program, args, { cwd: repo.root, encoding: 'utf8' });
  run('python3', '-m', 'venv', '--without-pip', '.venv');
  const packages = run('.venv/bin/python', '-c', 'import site; print(site.getsitepackages()[0])');
  writeFiles(packages.trim(), { 'only_here.py': 'YES = True' });
  const answer = await repo.run('verify --yes --json');
  expect([answer.code, verdicts(answer)]).toEqual([0, { unittest: 'pass' }]);
});

test('a test that needs a withheld variable is an error with the line to add', async () => {
  needs('python');
  const repo = withProvider({
    'test_db.py':
      'import os, unittest\nclass A(unittest.TestCase):\n  def test_db(self): os.environ["DATABASE_URL"]',
  });
  repo.env.DATABASE_URL = 'sqlite://';
  const answer = await repo.run(REPAIRING);
  expect([answer.code, verdicts(answer), repo.calls()]).toEqual([4, { unittest: 'error' }, []]);
  expect(answer.stderr).toMatch(/withheld.*env: \[DATABASE_URL\]/s);

  repo.write({ 'b3ubot.yaml': 'env: [DATABASE_URL]' });
  expect((await repo.run(REPAIRING)).code).toBe(0);
});

test('tests that skip themselves for want of a withheld variable are told of', async () => {
  needs('python');
  const skipping =
    'import unittest\nclass A(unittest.TestCase):\n  def test_db(self): self.skipTest("no DATABASE_URL")';
  const repo = withProvider({ 'test_db.py': skipping });
  repo.env.DATABASE_URL = 'sqlite://';
  const { code, json } = await repo.run(REPAIRING);
  expect([code, repo.calls(), json.next]).toEqual([4, [], expect.stringContaining('env: [DATABASE_URL]')]);

  repo.write({ 'test_db.py': `${skipping}\n  def test_other(self): pass` });
  repo.commit();
  expect(await repo.run('check')).toMatchObject({
    code: 0,
    output: expect.stringMatching(/note: .*env: \[DATABASE_URL\]/),
  });
});

test('a fresh clone with ten closed steps is adopted as if it had none', async () => {
  const origin = project({
    ...WRONG_ANSWER_PROJECT,
    'answer.txt': '42\n',
    'b3ubot.yaml': 'checks: { answer: { run: [sh, gate.sh] } }',
  });
  const [[path, text]] = Object.entries(stepWith(['[T1:pytest]']));
  const closed = printStep(
    withRecord(parseStep(path, text), { title: STAMPS.close, fields: { state: 'CLOSED' } }),
  );
  for (let step = 1; step <= 10; step++)
    origin.write({
      [`steps/step.${step}.txt`]: closed.replace(/(U|step\.|Step: )1/g, (_, before) => before + step),
    });
  origin.commit();

  const clone = join(origin.outside, 'clone');
  origin.git('clone', '--quiet', '.', clone);
  const answer = await origin.run('verify --yes --json', { cwd: clone });
  expect([answer.code, answer.json.unit, verdicts(answer)]).toEqual([0, null, { answer: 'pass' }]);
  expect(origin.git('-C', clone, 'status', '--porcelain')).toBe('');
});

test('an error in the middle of a long log reaches the terminal and the provider', async () => {
  const chatter = "yes 'all is well' | head -n 100000";
  const repo = withProvider({
    'b3ubot.yaml': 'checks: { loud: { run: [sh, gate.sh] } }',
    'gate.sh': `${chatter}; printf 'error: %s\\n' needle; ${chatter}; exit 1`,
  });
  const { stderr } = await repo.run(`${REPAIRING} --max-repairs 1`);
  expect(stderr).toMatch(/error: needle.*log: .*ESCALATION(?!.*needle)/s);
  expect(JSON.stringify(repo.calls())).toContain('error: needle');
  expect(JSON.stringify(repo.calls()).length).toBeLessThan(40_000);
});

test('a config in the subfolder where the command is typed is not passed over in silence', async () => {
  const repo = project({
    ...BUGGY_DOUBLE_PROJECT,
    'api/b3ubot.yaml': 'checks: { unit: { run: [make] } }',
    'api/src/a': '',
  });
  const { code, json } = await repo.run('check --json', { cwd: join(repo.root, 'api/src') });
  expect([code, json.message]).toEqual([2, expect.stringContaining('api/b3ubot.yaml is not read')]);
});

test('setup runs when a lockfile has changed, and no gate runs after it fails', async () => {
  const repo = withProvider({
    ...WRONG_ANSWER_PROJECT,
    '.gitignore': 'answer.txt\ninstalls\n',
    'b3ubot.yaml': 'checks: { answer: { run: [sh, gate.sh] } }\nsetup: [sh, install.sh]',
    'install.sh': 'printf . >> installs; cp deps.lock answer.txt',
    'deps.lock': '42\n',
  });
  const verify = async () => [(await repo.run(REPAIRING)).code, repo.read('installs')];
  expect(await verify()).toEqual([0, '.']);
  expect(await verify()).toEqual([0, '.']);

  const rows = repo.rows();
  repo.write({ 'deps.lock': null });
  expect(await verify()).toEqual([4, '..']);
  expect([repo.rows(), repo.calls()]).toEqual([rows, []]);
});
