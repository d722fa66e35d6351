import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { audit } from '../../src/reports/audit/audit.ts';
import { PACKAGE_ROOT } from '../support/folders.ts';
import { inProject } from '../support/in-process.ts';
import { project } from '../support/project.ts';
import { reviewed } from '../support/review.ts';

const STEP = 'steps/step.1.txt';

/** A project with nothing but a step's files, as a fresh clone has them. */
function cloneWith(read) {
  return project(Object.fromEntries([STEP, 'steps/step.1.evidence.jsonl'].map((path) => [path, read(path)])));
}

/** The stamps' lines that can be edited, or removed, with no flaw found. */
async function unnoticed(repo) {
  const text = repo.read(STEP);
  expect((await inProject(repo, audit)).flaws).toEqual([]);
  const missed = [];
  for (const { 0: line, 1: key, index } of text.matchAll(/^ *\| (\w+): .*\n/gm)) {
    for (const other of [line.replace(/.\n/, (end) => (end === '7\n' ? '8\n' : '7\n')), '']) {
      repo.write({ [STEP]: text.slice(0, index) + other + text.slice(index + line.length) });
      if ((await inProject(repo, audit)).flaws.length === 0) missed.push(key);
    }
  }
  return missed;
}

test('every field of every stamp is checked, in a fresh clone too', async () => {
  const repo = reviewed({
    builder: null,
    files: { [STEP]: 'answer\n\nUoW: U1\n\n## (3) Verification gates\n\n  G1 It is 42. [T2:answer]\n' },
  });
  repo.git('stash');
  await repo.run('ratify --yes');
  repo.git('restore', '--source', 'stash', 'answer.txt');
  for (const words of ['execute --adopt --yes', 'verify --yes']) await repo.run(words);
  expect((await inProject(repo, audit)).flaws).toEqual([]);
  expect((await repo.run('close')).code).toBe(0);
  expect(await unnoticed(cloneWith(repo.read))).toEqual([]);
});

test("a stamp with no digest is held against its evidence, which has all but the checks' hash", async () => {
  const release = join(PACKAGE_ROOT, 'tests/fixtures/releases/0.1.0/project');
  expect(await unnoticed(cloneWith((path) => readFileSync(join(release, path), 'utf8')))).toEqual(['checks']);
});
