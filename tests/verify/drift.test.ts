import { randomBytes } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { filesUnder } from '../../src/os/files.ts';
import { readPaths } from '../../src/repo/trees.ts';
import { locateWorkspace } from '../../src/repo/workspace.ts';
import { project } from '../support/project.ts';
import { WRONG_ANSWER_PROJECT } from '../support/samples.ts';

/** A project whose one gate is this script, which notes each of its runs in the workspace. */
function withGate(script, files = {}) {
  const note =
    'case "$PWD" in "$TMPDIR"/*) exit 0;; esac; printf x >> "$TMPDIR/runs"; RUN=$(wc -c < "$TMPDIR/runs")';
  const repo = project({
    'b3ubot.yaml': 'checks: { unit: { run: [sh, gate.sh] } }',
    'gate.sh': `${note}\n${script}\n`,
    ...files,
  });
  const runs = () => readFileSync(join(repo.outside, 'runs'), 'utf8').length;
  const treeFiles = async ({ json }) => readPaths(await locateWorkspace(repo.root, undefined), json.tree);
  return { repo, runs, treeFiles };
}

test.each(['late.js', 'late.json'])(
  '%s, saved while a check runs, is judged in a second try',
  async (name) => {
    const { repo, runs, treeFiles } = withGate(`[ $RUN = 1 ] && echo 1 > ${name}; true`);
    const answer = await repo.run('check --json');
    expect([answer.code, runs()]).toEqual([0, 2]);
    expect(await treeFiles(answer)).toContain(name);
  },
);

test('what a check writes on every run is its output, and then costs no second try', async () => {
  const { repo, runs, treeFiles } = withGate(
    'echo $RUN > result.txt; echo > report-$RUN.txt; echo $RUN > made.out',
    { '.gitignore': '*.out' },
  );
  const answer = await repo.run('check --json');
  expect([answer.code, runs()]).toEqual([0, 2]);
  expect(await treeFiles(answer)).not.toContain('result.txt');
  expect([(await repo.run('verify --yes')).code, runs()]).toEqual([0, 3]);
  expect((await repo.run('check --json')).json.gates[0].cached).toBe(true);
});

test('a broken edit that is stashed while the gate runs is still red', async () => {
  const { repo } = withGate(
    '[ $RUN = 1 ] && git stash -q; grep -q good a.txt; code=$?; [ $RUN = 1 ] && git stash pop -q; exit $code',
    { 'a.txt': 'good\n' },
  );
  repo.git('config', 'user.name', 'test');
  repo.git('config', 'user.email', 'test@example.test');
  repo.write({ 'a.txt': 'bad\n' });
  expect((await repo.run('verify --yes')).code).toBe(1);
});

test('a file that holds other bytes during every run is an error that names it', async () => {
  const { repo } = withGate('echo good > a.txt; sleep 0.3; echo bad > a.txt', { 'a.txt': 'bad\n' });
  const { code, json } = await repo.run('check --json');
  expect([code, json.gates[0].detail]).toEqual([4, expect.stringContaining('a.txt')]);
});

test('a tracked file that a check generates with the same bytes is no drift', async () => {
  const { repo, runs } = withGate('rm made.js; echo 1 > made.js', { 'made.js': '1\n' });
  expect((await repo.run('check')).code).toBe(0);
  const before = runs();
  expect([(await repo.run('verify --yes')).code, runs()]).toEqual([0, before + 1]);
});

test('an ignored input that is edited during a run leaves no pass to reuse', async () => {
  const { repo } = withGate('[ $RUN = 1 ] && echo 2 > .env; true', { '.gitignore': '.env' });
  await repo.run('check');
  expect((await repo.run('check --json')).json.gates[0].cached).toBe(false);
});

test('each version of a large untracked file makes another tree, and none is stored', async () => {
  const { repo } = withGate('true');
  const trees = [];
  for (const version of [1, 2]) {
    repo.write({ 'dump.bin': Buffer.concat([randomBytes(5_000_000), Buffer.of(version)]) });
    trees.push((await repo.run('check --json')).json.tree);
  }
  expect(new Set(trees).size).toBe(2);
  const stored = [...filesUnder(repo.home)].reduce(
    (sum, path) => sum + statSync(join(repo.home, path)).size,
    0,
  );
  expect(stored).toBeLessThan(1_000_000);
});

test('a provider finds a large untracked file in its copy, and does not propose it', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent('[ $(wc -c < dump.bin) -eq 5000000 ] && echo 42 > answer.txt', {
    checks: { answer: { run: ['sh', 'gate.sh'] } },
  });
  repo.write({ 'dump.bin': Buffer.alloc(5_000_000) });
  expect((await repo.run('verify --yes')).code).toBe(0);
  expect(repo.calls()[0].proposal.files).toEqual(['answer.txt']);
});
