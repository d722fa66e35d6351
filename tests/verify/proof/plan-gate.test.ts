import { expect, test } from 'vitest';
import { doubleProject } from '../../support/guarded.ts';
import { project } from '../../support/project.ts';
import { FIXED_DOUBLE, stepWith } from '../../support/samples.ts';

const HALF = 'export const half = (n) => n / 2;\n';
const testOfHalf = (assertion) => `import assert from 'node:assert';
import test from 'node:test';
import { half } from './half.js';
test('halves', () => ${assertion});\n`;
const REAL_WORK = { 'half.js': HALF, 'half.test.js': testOfHalf('assert.equal(half(8), 4)') };

/** A green project with a plan to add to it, and what the provider does at each call. */
function planned({ header = '', sections = '' }, ...attempts) {
  const repo = doubleProject({ ...FIXED_DOUBLE, ...stepWith(['[T1:unit]'], { header, more: sections }) });
  const scenarios = ['execute', 'repair-1', 'repair-2'];
  repo.script(Object.fromEntries(attempts.map((files, at) => [scenarios[at], { files }])));
  return repo;
}

const RUN = 'run U1 --yes --provider mock --json';

test('a comment and then a hollow test are sent back, until a test proves the work', async () => {
  const hollow = { 'half.js': HALF, 'half.test.js': testOfHalf('assert(half(8) || half)') };
  const repo = planned({}, { 'notes.js': '// tidied\n' }, hollow, REAL_WORK);
  expect((await repo.run(RUN)).json).toMatchObject({ state: 'CLOSED', repairs: 2 });
  const [, first, second] = repo.calls().map(({ prompt }) => prompt);
  expect(first).toContain('no test shows it done');
  expect(second).toContain('broken on purpose: half.test.js::halves');
  expect((await repo.run('audit')).code).toBe(0);
});

test('`Proof: none` lets prose through', async () => {
  const repo = planned({ header: 'proof: None.\n' }, { 'README.md': 'Words.\n' });
  expect((await repo.run(RUN)).json).toMatchObject({ state: 'CLOSED', repairs: 0 });
});

test('a repair is told of a missing deliverable and a broken lock, and the report shows what met each', async () => {
  const sections = `## (4) What U1 delivers\n\n- **D1** half() halves. [test: half.test.js::halves]\n- D2 It reads well.\n
## (5) LOCKs\n\n  C-1-A  double() stays. [keep: double.js]\n`;
  const repo = planned(
    { sections },
    { 'double.js': 'export const double = (n) => n + n;\n' },
    { ...FIXED_DOUBLE, ...REAL_WORK },
  );
  expect((await repo.run(RUN)).json).toMatchObject({ state: 'CLOSED', repairs: 1 });
  expect(repo.calls()[1].prompt).toMatch(
    /C-1-A: .*changes double\.js[\s\S]*D1: half\.test\.js::halves does not exist/,
  );
  const { stdout } = await repo.run('report U1');
  for (const line of [/D1: .*proves the change/, /C-1-A: .*as it was/, /D2: .*for a person/])
    expect(stdout).toMatch(line);
});

test('a deliverable that is bound to an old green test is not met', async () => {
  const sections = '## (4) Delivers\n\n  D1  half() halves. [test: double.test.js::doubles two]\n';
  const { code, json } = await planned({ sections }, REAL_WORK).run(`${RUN} --max-repairs 0`);
  expect([code, json.gates.at(-1).failures]).toEqual([
    1,
    [{ id: 'D1', message: expect.stringMatching(/passes without the change/) }],
  ]);
});

test('no repair is spent where no gate could hold a test', async () => {
  const repo = project(stepWith(['[T0:node_check]']));
  repo.script({ execute: { files: { 'half.mjs': HALF } } });
  const { code, json } = await repo.run(RUN);
  expect([code, json.repairs, json.next]).toEqual([4, 0, expect.stringContaining('Proof: none')]);
});

test.each([
  [{ header: 'Proof: maybe\n' }, /:5: `Proof:` is `maybe`/],
  [
    { sections: '## Delivers\n\nD1 It halves. [test half.test.js::halves]\n' },
    /D1 has a marker that cannot be read/,
  ],
  [{ sections: '## Locks\n\nC-1-A It stays. [keep: ]\n' }, /C-1-A has a marker that cannot be read/],
  [{ sections: '## Acceptance\n\nIt stays. [keep: double.js]\n' }, /means nothing in this section/],
])('%j is refused before any call', async (plan, cause) => {
  const { code, json } = await planned(plan).run(RUN);
  expect([code, json.message]).toEqual([2, expect.stringMatching(cause)]);
});
