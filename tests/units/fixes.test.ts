import { expect, test } from 'vitest';
import { PACKAGE_ROOT } from '../support/folders.ts';
import { project, verdicts } from '../support/project.ts';
import { atTerminal } from '../support/terminal.ts';
import { needs } from '../support/toolchains.ts';

/** The format is lower case. */
const TOOLS = {
  'format.sh': '! grep -l "[A-Z]" *.txt\n',
  'lower.sh': 'for f in *.txt *.md; do [ -f $f ] && tr A-Z a-z < $f > $f.new && mv $f.new $f; done; true\n',
  'answer.sh': 'grep -q 42 a.txt\n',
  'a.txt': '42\n',
};
const format = { tier: 'T0', run: ['sh', 'format.sh'], fix: ['sh', 'lower.sh'] };
const answer = { run: ['sh', 'answer.sh'] };
const withChecks = (checks, files = {}) =>
  project({ ...TOOLS, 'b3ubot.yaml': JSON.stringify({ checks }), ...files });

test("a formatter's diff is applied with no provider and no repair, and is reported and undone like any other", async () => {
  const repo = withChecks({ format, answer });
  repo.write({ 'a.txt': '42 IT IS\n', 'end_to_end.md': 'LEDGER\n' });
  expect((await repo.run('check --json')).json.next).toContain('b3ubot verify');
  expect(repo.read('a.txt')).toBe('42 IT IS\n');

  const { code, json, stderr } = await repo.run('verify --yes --max-repairs 0 --json');
  expect([code, json.repairs, json.fixes]).toEqual([0, 0, [{ gate: 'format', files: ['a.txt'] }]]);
  expect(stderr).toContain('+42 it is');
  expect([repo.read('a.txt'), repo.read('end_to_end.md')]).toEqual(['42 it is\n', 'LEDGER\n']);
  expect((await repo.run('report')).stdout).toContain('by the fix for format');

  expect((await repo.run('undo')).code).toBe(0);
  expect(repo.read('a.txt')).toBe('42 IT IS\n');
});

test('what a fix leaves red is repaired, and the repair is fixed in its turn', async () => {
  const repo = project(TOOLS);
  repo.agent('echo "NOW 42" >> a.txt', { checks: { format, answer }, max_repairs: 1 });
  repo.write({ 'a.txt': 'WRONG\n' });
  const { code, json } = await repo.run('verify --yes --json');
  expect([code, json.repairs, json.fixes.length, repo.read('a.txt')]).toEqual([0, 1, 2, 'wrong\nnow 42\n']);
  expect(repo.calls().map(({ prompt }) => prompt.includes('Gate format'))).toEqual([false]);
});

test('files that were off on the base stay as they are, unless old failures are to be mended', async () => {
  const repo = withChecks({ format }, { 'old.txt': 'OLD\n' });
  repo.write({ 'a.txt': 'NEW\n' });
  expect(verdicts(await repo.run('verify --yes --json'))).toEqual({ format: 'inherited' });
  expect([repo.read('a.txt'), repo.read('old.txt')]).toEqual(['new\n', 'OLD\n']);

  expect((await repo.run('verify --yes --inherited fix')).code).toBe(0);
  expect(repo.read('old.txt')).toBe('old\n');
});

test.each([
  ['brings its output up to date', 'cat a.txt > made.out', 0, '43\n'],
  ['that fails halfway writes nothing', ': > made.out; exit 1', 1, '42\n'],
  ['that never agrees with its check runs once', 'cat a.txt >> made.out', 1, '42\n43\n'],
])('a generator %s', async (_, script, code, output) => {
  const made = { tier: 'T0', run: ['sh', 'same.sh'], fix: ['sh', 'make.sh'] };
  const repo = withChecks(
    { made },
    { 'same.sh': 'cmp a.txt made.out', 'make.sh': script, 'made.out': '42\n' },
  );
  repo.write({ 'a.txt': '43\n' });
  expect([(await repo.run('verify --yes')).code, repo.read('made.out')]).toEqual([code, output]);
});

test('two fixes that undo each other come to an end', async () => {
  const ending = (word) => ({ tier: 'T0', run: ['sh', 'ends.sh', word], fix: ['sh', 'add.sh', word] });
  const files = { 'ends.sh': 'tail -1 a.txt | grep -q $1', 'add.sh': 'echo $1 >> a.txt', 'a.txt': 'xy\n' };
  const repo = withChecks({ x: ending('x'), y: ending('y') }, files);
  repo.write({ 'a.txt': 'z\n' });
  expect([(await repo.run('verify --yes')).code, repo.read('a.txt')]).toEqual([1, 'z\nx\ny\nx\ny\n']);
});

test('a person may decline a fix, or send it to the provider with a note', async () => {
  const repo = withChecks({ format });
  repo.write({ 'a.txt': 'MINE\n' });
  const declined = atTerminal(repo, 'verify');
  await declined.answer(/Apply this\? \[y\] apply, \[n\] decline:/, 'n');
  expect([await declined.exitCode(), repo.read('a.txt')]).toEqual([3, 'MINE\n']);

  repo.script({ 'repair-1': { files: { 'a.txt': 'all mine\n' } } });
  const sent = atTerminal(repo, 'verify --provider mock');
  await sent.answer(/send back/, 's');
  await sent.answer(/Your note/, 'say more');
  await sent.shows('+all mine');
  await sent.answer(/Apply this/, 'y');
  expect(await sent.exitCode()).toBe(0);
  expect(repo.calls()[0].prompt).toContain('say more');
});

test.each([
  [
    'eslint',
    { 'eslint.config.js': "module.exports = [{ rules: { semi: 'error' } }];" },
    'eslint .',
    'a.js',
    'f(1)\n',
    'f(1);\n',
  ],
  ['biome', { 'biome.json': '{}\n' }, 'biome ci a.js old.js', 'a.js', 'f( 1 )\n', 'f(1);\n'],
  [
    'ruff',
    { 'ruff.toml': 'unsafe-fixes = true\nlint.select = ["F401"]\n' },
    undefined,
    'a.py',
    'import os\nx = 1\n',
    'x = 1\n',
  ],
])(
  'a detected %s has its safe fix, for the new findings alone',
  async (tool, settings, lint, path, bad, good) => {
    if (!lint) needs('ruff');
    const old = path.replace('a', 'old');
    const manifest = lint ? { 'package.json': JSON.stringify({ scripts: { lint } }) } : {};
    const repo = project({
      ...settings,
      ...manifest,
      '.gitignore': 'node_modules\n',
      [old]: bad,
      [path]: '',
    });
    // Installed in the project, all of this package's tools would be brought to each copy.
    repo.env.PATH = `${PACKAGE_ROOT}/node_modules/.bin:${repo.env.PATH}`;
    repo.write({ [path]: bad });
    const { json } = await repo.run('verify --yes --inherited allow --json');
    expect([json.outcome, json.fixes]).toEqual(['green', [{ gate: tool, files: [path] }]]);
    expect([repo.read(path), repo.read(old)]).toEqual([good, bad]);
  },
);
