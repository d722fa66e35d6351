import { expect, test } from 'vitest';
import { project, verdicts } from '../../support/project.ts';

const HEAD = "const { test } = require('node:test');\nconst { equal } = require('node:assert');\n";
const SUM = {
  'package.json': '{ "scripts": { "test": "node --test" } }',
  'src/sum.js': 'module.exports = (a, b) => a + b;\n',
  'answers/sum.txt': '3',
  'test/sum.test.js': `${HEAD}test('sum', () => equal(require('../src/sum.js')(1, 2), require('node:fs').readFileSync('answers/sum.txt', 'utf8')));`,
  'test/idle.test.js': `${HEAD}test('idle', () => {});`,
};
const BROKEN = { 'src/sum.js': 'module.exports = (a, b) => a - b;\n' };
const config = (checks, more) => ({ 'b3ubot.yaml': JSON.stringify({ checks, ...more }) });
const UNIT = { unit: { use: 'node_test' } };

test('an emptied gate script in lib/ is replayed as the base had it', async () => {
  const repo = project({
    ...SUM,
    'lib/run all.sh': 'node --test\n',
    ...config({ unit: { run: ['sh', 'lib/run all.sh'] } }),
  });
  repo.write({ ...BROKEN, 'lib/run all.sh': 'exit 0\n' });
  expect(verdicts(await repo.run('check --json'))).toEqual({ unit: 'weakened' });
});

test('rewritten expected output is weakened, and an acceptance covers that failure alone', async () => {
  const repo = project({ ...SUM, ...config(UNIT) });
  repo.write({ ...BROKEN, 'answers/sum.txt': '-1' });
  expect(verdicts(await repo.run('check --json'))).toEqual({ unit: 'weakened' });
  await repo.run('accept');
  repo.write({ 'src/sum.js': 'module.exports = (x, y) => x - y;\n' });
  expect((await repo.run('check')).code).toBe(0);
  repo.write({ 'src/sum.js': "module.exports = () => '-1';\n" });
  expect((await repo.run('check')).code).toBe(3);
});

test.each([
  ['a .gitignore that ignores itself', { 'tests/.gitignore': '*\n' }],
  ['.git/info/exclude', { '.git/info/exclude': 'conftest.py\n' }],
])('settings that %s hides are left out of a replay, though no tracked file changed', async (_, rule) => {
  const gate = '[ -f tests/conftest.py ]\n';
  const repo = project({
    'gate.sh': gate,
    'tests/test_a.py': '',
    ...config({ unit: { run: ['sh', 'gate.sh'] } }),
  });
  repo.write({ ...rule, 'tests/conftest.py': '' });
  const { json } = await repo.run('check --json');
  expect(json.gates[0]).toMatchObject({ verdict: 'weakened', weakened: [{ edits: ['tests/conftest.py'] }] });
  repo.write({ '.gitignore': 'conftest.py\n', 'tests/.gitignore': '', '.git/info/exclude': '' });
  repo.commit();
  expect((await repo.run('check')).code).toBe(0);
});

test.each([
  ['runs fewer tests', 3, config({ unit: { use: 'node_test', args: ['test/idle.test.js'] } })],
  ['drops the suite', 3, config({ unit: { run: ['true'] } })],
  ['lists a flaky test', 3, config(UNIT, { flaky: ['test/sum.test.js::sum'] })],
  [
    'narrows a command around a failure',
    3,
    { ...BROKEN, ...config({ unit: { run: ['node', '--test', 'test/idle.test.js'] } }) },
  ],
  [
    'runs the suite by a command, and more',
    0,
    config({ unit: { run: ['node', '--test'] }, more: { run: ['true'] } }),
  ],
  [
    'splits the suite',
    0,
    config({
      a: { use: 'node_test', args: ['test/idle.test.js'] },
      b: { use: 'node_test', args: ['test/sum.test.js'] },
    }),
  ],
])('a first config that %s exits %i', async (_, code, files) => {
  const repo = project(SUM);
  repo.write(files);
  const ran = await repo.run('check');
  expect(ran.code, ran.output).toBe(code);
});

test('the config that init writes is green', async () => {
  const repo = project(SUM);
  await repo.run('init');
  expect((await repo.run('check')).code).toBe(0);
});

test('git is not started for each changed file, in any language', async () => {
  const many = (value) =>
    Object.fromEntries(
      Array.from({ length: 150 }, (_, at) => [
        [`m${at}/a.js`, `// ${value}\n`],
        [`m${at}/a.py`, `"""\n>>> ${at}\n${value}\n"""\n`],
        [`m${at}/mod.rs`, `#[test]\nfn t${at}() { f(${value}); }\n`],
      ]).flat(),
    );
  const repo = project({ ...many(1), ...config({ unit: { run: ['true'] } }) });
  repo.write(many(2));
  expect((await repo.run('check')).code).toBe(0);
  expect(repo.rows('trail').filter(({ op }) => op === 'git').length).toBeLessThan(150);
});
