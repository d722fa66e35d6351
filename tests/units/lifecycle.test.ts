import { expect, test } from 'vitest';
import { parseDag, printDag } from '../../src/graph/dag-file.ts';
import { project, verdicts } from '../support/project.ts';
import { answerReply, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { ratifiedUnit, verifyingUnit } from '../support/units.ts';

const STEP = stepWith(['[T2:gate.sh]', '[T0:ledger_roundtrip]', ''])['steps/step.1.txt'];

test('a unit goes from a draft to RETRO through one repair, and leaves its evidence', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.script({
    draft: { text: `Here it is:\n\`\`\`\n${STEP}\`\`\`\n` },
    execute: answerReply(41),
    'repair-1': answerReply(42),
  });
  const states = [];
  for (const command of ['draft -m answer', 'ratify', 'execute']) {
    states.push((await repo.run(`${command} --yes --provider mock --json`)).json.state);
  }
  const { code, json } = await repo.run('verify --yes --provider mock --json');

  expect(states).toEqual(['DRAFTING', 'RATIFIED', 'VERIFYING']);
  expect(code).toBe(0);
  expect(json).toMatchObject({
    schema: 1,
    outcome: 'green',
    unit: 'U1',
    state: 'RETRO',
    passes: 2,
    repairs: 1,
  });
  expect(repo.rows().map(({ attempt, gate, verdict }) => `${attempt} ${gate} ${verdict}`)).toEqual([
    '1 G2 pass',
    '1 G1 fail',
    '2 G2 pass',
    '2 G1 pass',
  ]);

  const step = repo.read('steps/step.1.txt');
  expect(step.match(/ENGINE (EXECUTION|VERIFICATION) RECORD/g)).toHaveLength(2);
  expect(step).toContain(`tree: ${json.tree}`);
  const [verification, execution] = ['verification', 'execution'].map((kind) =>
    repo.read(`steps/step.1.${kind}.dag`),
  );
  expect(printDag(parseDag(verification))).toBe(verification);
  expect(parseDag(verification)).toMatchObject({
    version: 2,
    edges: [{ from: 'G2', to: 'G1', type: 'precedes' }],
  });
  expect(parseDag(execution).nodes.map((node) => node.repair_attempt)).toEqual([undefined, 1, 1, 1]);

  const [, first, repair] = repo.calls();
  expect(repair.context[0]).toBe(`${first.context[0]} [repair 1: verification failed]`);
  expect(repair.context).toHaveLength(first.context.length + 1);
  expect(repair.context.at(-1)).toContain('the answer is 41');
  expect(repo.rows('trail')).toContainEqual(expect.objectContaining({ op: 'write', path: 'answer.txt' }));
  expect(repo.git('log', '--oneline').split('\n')).toHaveLength(1);
});

test('a draft that does not parse gets one retry with the error, and no more', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.script({ draft: { text: STEP.replace('T2:gate.sh', 'T1:pytset') } });
  const { code, stderr } = await repo.run('draft -m answer --provider mock');

  expect(code).toBe(4);
  expect(stderr).toContain('unknown check');
  expect(repo.calls().map(({ prompt }) => prompt.includes('This draft was refused'))).toEqual([false, true]);
  expect(repo.has('steps')).toBe(false);
});

test("with no provider a draft is a skeleton, which never replaces a person's plan", async () => {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    'b3ubot.yaml': 'checks:\n  answer: { tier: T2, run: [sh, gate.sh] }\n',
  });
  await repo.run('draft -m first');
  expect(repo.read('steps/step.1.txt')).toContain('[T2:answer]');

  repo.edit('steps/step.1.txt', '## (4) LOCKs', '## (4) LOCKs\n\n    C-1-A  Mine.');
  expect((await repo.run('draft -m second')).code).toBe(0);
  expect(repo.read('steps/step.1.txt')).toContain('C-1-A  Mine.');
});

test('an illegal command names the one that fits, and reads and runs nothing', async () => {
  const repo = await ratifiedUnit();
  repo.write({ 'steps/step.1.txt': null, 'b3ubot.yaml': 'not: [a config' });
  const trail = repo.rows('trail');
  const { code, json } = await repo.run('verify --json');

  expect(code).toBe(2);
  expect(json).toMatchObject({ outcome: 'refused', next: 'b3ubot execute U1' });
  expect(json.message).toContain('RATIFIED');
  expect(repo.rows('trail')).toEqual(trail);
});

test('ratify warns when the gates are green before any work', async () => {
  const repo = project({ 'gate.sh': '#!/bin/sh\nexit 0\n', ...stepWith(['[T2:gate.sh]']) });
  const { code, stdout } = await repo.run('ratify --yes');
  expect(code).toBe(0);
  expect(stdout).toMatch(/Warning: .*green before any work/);
});

test.each([
  ['no machine gate', [''], 'only 1 narrative gate'],
  ['a gate that cannot run', ['[T2:absent.sh]'], 'absent.sh does not exist'],
  ["a model's opinion", ['[T4:judge]'], 'never a gate'],
])('ratify refuses %s, and changes nothing', async (_, markers, cause) => {
  const repo = project(stepWith(markers));
  const { code, stderr } = await repo.run('ratify --yes');
  expect(code).toBe(2);
  expect(stderr).toContain(cause);
  expect(stderr).toMatch(/\nNext: .+$/);
  expect(repo.git('status', '--porcelain')).toBe('');
});

test('an edit to the frozen step stops the unit until it is amended and ratified again', async () => {
  const repo = await verifyingUnit();
  const { base } = (await repo.run('status --json')).json;
  repo.edit('steps/step.1.txt', 'It holds.', 'It may hold.');
  const refused = await repo.run('verify --yes --json');
  expect(refused.json).toMatchObject({ outcome: 'refused', next: expect.stringContaining('draft --amend') });

  await repo.run('draft --amend');
  await repo.run('ratify --yes');
  expect((await repo.run('status --json')).json).toMatchObject({ unit: 'U1', state: 'RATIFIED', base });
});

test('a unit belongs to its branch, and a lone word is a unit or a workspace', async () => {
  const repo = await ratifiedUnit();
  const stateOf = async (words, options) => (await repo.run(`status ${words} --json`, options)).json.state;
  expect(await stateOf('u1')).toBe('RATIFIED');
  expect(await stateOf(repo.root, { cwd: repo.outside })).toBe('RATIFIED');
  expect((await repo.run('status U9')).code).toBe(2);

  repo.git('switch', '--quiet', '--create', 'other');
  expect(await stateOf('.')).toBe('RATIFIED');
  repo.git('switch', '--quiet', 'main');
  expect(await stateOf('.')).toBe('RATIFIED');
});

test('outside the workspace, the next command comes with the way there', async () => {
  const repo = await ratifiedUnit();
  const { stdout } = await repo.run(`status ${repo.root}`, { cwd: repo.outside });
  expect(stdout).toMatch(/Next: b3ubot execute U1\n.*first: cd /);
  expect(stdout).toContain(`cd ${repo.root}`);
  expect((await repo.run('status')).stdout).not.toContain('first: cd');
});

test('with several units open, a command that names none lists them', async () => {
  const repo = await ratifiedUnit();
  await repo.run('draft U2 -m more');
  const { code, stderr } = await repo.run('execute --yes');
  expect(code).toBe(2);
  expect(stderr).toContain('U1 (RATIFIED), U2 (DRAFTING)');
});

test('gates lists a step file without running it', async () => {
  const repo = project({ 'steps/step.1.txt': STEP });
  const { json } = await repo.run('gates steps/step.1.txt --json');
  expect(json).toMatchObject({
    narrative: 1,
    gates: [
      { id: 'G1', tier: 'T2', check: 'gate.sh' },
      { id: 'G2', tier: 'T0' },
    ],
  });
  expect(repo.rows('trail').filter(({ op }) => op === 'run')).toEqual([]);
});

test('the demo goes from red to green with a provider that is labelled as scripted', async () => {
  const { code, stdout } = await project({}, { repository: false }).run('demo');
  expect(code).toBe(0);
  expect(stdout).toMatch(/mock \(scripted\)[\s\S]*pass 1[\s\S]*fail [\s\S]*RETRO: 2 passes, 1 repair/);
});

test('a green says which gates were left out, and a deleted config is a loosening', async () => {
  const repo = project({ 'b3ubot.yaml': 'checks: { a: { run: ["true"] }, b: { run: ["true"] } }' });
  expect((await repo.run('check --gate b')).stdout).toContain('b passed; --gate left out a');
  repo.write({ 'b3ubot.yaml': null });
  expect((await repo.run('check --json')).json.gates.at(-1)).toMatchObject({
    id: 'policy',
    verdict: 'weakened',
  });
});

test('--jobs runs the gates of one tier side by side, and the next tier only if they pass', async () => {
  // Each of the two waits until the other has started.
  const meet = 'touch "$TMPDIR/$1"; until [ -e "$TMPDIR/$2" ]; do sleep 0.05; done; [ "$1" = a ]\n';
  const checks = {
    a: { tier: 'T1', run: ['sh', 'meet.sh', 'a', 'b'], timeout: 30 },
    b: { tier: 'T1', run: ['sh', 'meet.sh', 'b', 'a'], timeout: 30 },
    later: { tier: 'T2', run: ['true'] },
  };
  const repo = project({ 'meet.sh': meet, 'b3ubot.yaml': JSON.stringify({ checks }) });
  expect(verdicts(await repo.run('check --jobs 2 --json'))).toEqual({ a: 'pass', b: 'fail', later: null });
});
