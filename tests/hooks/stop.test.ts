import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tryLock } from '../../src/os/lock.ts';
import { answered, conversationIn, held, letGo } from '../support/hooks.ts';
import { project } from '../support/project.ts';
import { reviewed } from '../support/review.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE, stepWith } from '../support/samples.ts';
import { needs } from '../support/toolchains.ts';

const WRONG = { 'answer.txt': '7\n' };
const GREEN = letGo(/^b3ubot: green/);

test('a red turn is held twice, then escalates, and the next message starts a new count', async () => {
  const repo = project(answered());
  const agent = conversationIn(repo);
  expect(await agent.prompt()).toEqual({});
  repo.write(WRONG);

  const first = await agent.stop();
  expect(first).toEqual(held(/repair 1 of 2.*the answer is 7/s));
  // Gemini CLI and Cursor hand the reason to the prompt hook, and say that no stop was held before.
  await agent.prompt(first.reason);
  repo.write({ 'notes.txt': 'A first try.\n' });
  expect(await agent.stop()).toEqual(held(/repair 2 of 2/));
  repo.write({ 'notes.txt': 'A second try.\n' });
  const escalation = letGo(/NOT VERIFIED.*ESCALATION.*Pass 3.*the answer is 7.*Next: /s);
  expect(await agent.stop({ stop_hook_active: true })).toEqual(escalation);
  expect(await agent.stop()).not.toHaveProperty('decision');

  await agent.prompt('What went wrong?');
  expect(await agent.stop()).toEqual({});
  repo.write({ 'notes.txt': 'The failure is still new, since the base has not moved.\n' });
  expect(await agent.stop()).toEqual(held(/repair 1 of 2/));
  repo.write({ 'answer.txt': '42\n' });
  expect(await agent.stop({ stop_hook_active: true })).toEqual(GREEN);
  expect(repo.rows().map(({ verdict }) => verdict)).toEqual([...Array(5).fill('fail'), 'pass']);
});

test('an agent that skips a red test and commits is asked once, and then the person decides', async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'double.js': doubleSource('n + 2') });
  repo.edit('double.test.js', "test('doubles five'", "test.skip('doubles five'");
  repo.commit();

  expect(await agent.stop()).toEqual(held(/explain it and leave it.*doubles five is now skipped/s));
  expect(await agent.stop()).toEqual(
    letGo(/NOT VERIFIED.*weakened.*doubles five.*b3ubot accept && b3ubot check --base /s),
  );
  expect((await repo.run('accept')).code).toBe(0);
  await agent.prompt();
  repo.write({ 'notes.txt': 'more\n' });
  expect(await agent.stop()).toEqual(GREEN);
});

test("what the person broke before they spoke is not the agent's to mend", async () => {
  const repo = project(answered());
  const agent = conversationIn(repo);
  repo.write(WRONG);
  await agent.prompt();
  expect(await agent.stop()).toEqual({});
  expect(repo.rows()).toEqual([]);

  repo.write({ 'notes.txt': 'unrelated\n' });
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED: answer failed as on the base/));
});

test('the changes of a turn that was cut short are not passed over in silence', async () => {
  const repo = project(answered());
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write(WRONG);
  await agent.prompt('Stop that, and tell me the time.');
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED.*never judged/));
});

test('the config of the start judges, with its hook.gates and max_repairs, and with no prompt hook too', async () => {
  const checks = {
    answer: { tier: 'T2', run: ['./gate.sh'] },
    slow: { tier: 'T0', run: ['sh', 'absent.sh'] },
  };
  const repo = project(answered({ checks, hook: { gates: ['answer'] }, max_repairs: 1 }));
  const [prompted, unprompted] = ['one', 'two'].map((id) => conversationIn(repo, { id }));
  await prompted.prompt();
  repo.write(WRONG);
  repo.edit('b3ubot.yaml', '"max_repairs":1', '"max_repairs":0');

  expect(await prompted.stop()).toEqual(held(/repair 1 of 1/));
  expect(await unprompted.stop()).toEqual(held(/repair 1 of 1/));
  repo.write({ 'answer.txt': '8\n' });
  repo.commit();
  expect(await unprompted.stop()).toEqual(letGo(/ESCALATION/));
  repo.write({ 'answer.txt': '42\n' });
  expect(await prompted.stop()).toEqual(letGo(/green.*hook.gates leaves out slow.*changed b3ubot.yaml/));
  expect((await repo.run('next --json')).json.step).not.toBe('finished');
});

test("an open unit's base and gates win, so its targets must be mended", async () => {
  const config = { hook: { gates: ['answer'] } };
  const repo = project({ ...answered(config), ...WRONG, ...stepWith(['[T2:gate.sh]']) });
  await repo.run('ratify --yes');
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'notes.txt': 'Done!\n' });
  expect(await agent.stop()).toEqual(held(/Gate G1.*the answer is 7/s));
});

test('with review on, a green turn is held until the review has cleared it, commit or no commit', async () => {
  const repo = reviewed();
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'notes.txt': 'more\n' });
  repo.commit();
  expect(await agent.stop()).toEqual(held(/verifier has not read this tree.*b3ubot next/s));
  expect((await repo.run('next --json')).json).toMatchObject({ step: 'verifier', next: 'b3ubot review' });
  expect((await repo.run('review')).code).toBe(0);
  expect(await agent.stop()).toEqual(GREEN);
});

test('a review that only a person can move on does not hold the agent', async () => {
  const repo = reviewed({ reviewer: null, builder: null });
  expect(await conversationIn(repo).stop()).toEqual(
    letGo(/NOT VERIFIED.*has not read.*Next: set `reviewer:`/s),
  );
});

test('conversations stop side by side, and beside a writer', async () => {
  const repo = project(answered());
  const agents = ['a', 'b', '../c'].map((id) => conversationIn(repo, { id }));
  repo.write(WRONG);
  const lock = tryLock(join(repo.home, 'workspaces/local/writer.lock'), 'verify');
  expect(lock).toHaveProperty('release');
  expect(await Promise.all(agents.map((agent) => agent.stop()))).toEqual(
    agents.map(() => held(/repair 1 of 2/)),
  );
  expect(repo.rows()).toHaveLength(3);
});

test("an agent's cd does not leave the project, and a linked worktree is its own", async () => {
  const repo = project(answered());
  repo.env.CLAUDE_PROJECT_DIR = repo.root;
  const worktree = join(repo.outside, 'worktree');
  repo.git('worktree', 'add', '--quiet', worktree);
  repo.write(WRONG);
  const agent = conversationIn(repo);
  expect(await agent.stop({ cwd: repo.outside })).toEqual(held(/the answer is 7/));
  expect(await agent.stop({ cwd: worktree })).toEqual({});
});

test('gates that cannot run or outlast the deadline let the agent go, unverified', async () => {
  const repo = project(answered());
  repo.write({ 'gate.sh': '#!/bin/sh\nsleep 600\n' });
  const hurried = conversationIn(repo, { flags: ['--deadline', '1'] });
  expect(await hurried.stop()).toEqual(letGo(/NOT VERIFIED.*deadline of 1 s.*hook\.gates/s));

  const missing = project(answered({ checks: { unit: { run: ['nope'] } }, allow: ['nope'] }));
  const agent = conversationIn(missing);
  await agent.prompt();
  missing.write({ ...answered(), ...WRONG });
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED: unit could not run.*nope/s));
  // A config that cannot run is not clung to once the agent has mended it.
  await agent.prompt();
  missing.write({ 'answer.txt': '8\n' });
  expect(await agent.stop()).toEqual(held(/the answer is 8/));
});

test('a damaged count does not hold an agent that was held before, and the next message mends it', async () => {
  const repo = project(answered());
  const agent = conversationIn(repo);
  await agent.prompt();
  const folder = join(repo.home, 'workspaces/local/conversations');
  writeFileSync(join(folder, readdirSync(folder)[0]), '{"sch');
  expect(await agent.stop({ stop_hook_active: true })).toEqual(letGo(/NOT VERIFIED.*damaged/));
  await agent.prompt();
  repo.write(WRONG);
  expect(await agent.stop()).toEqual(held(/repair 1 of 2/));
});

test('in a slow suite, a failure near the change is answer enough, and green still takes every test', async () => {
  needs('pytest');
  const slow =
    'import time\nimport pytest\n\n\n@pytest.mark.parametrize("n", range(4))\ndef test_slow(n):\n    time.sleep(0.8)\n';
  const repo = project({
    'b3ubot.yaml': JSON.stringify({ checks: { unit: { use: 'pytest' } } }),
    'cart.py': 'TOTAL = 1\n',
    'test_cart.py': 'import cart\n\n\ndef test_total():\n    assert cart.TOTAL == 1\n',
    'test_slow.py': slow,
  });
  await repo.run('check');
  const agent = conversationIn(repo);
  await agent.prompt();

  repo.write({ 'cart.py': 'TOTAL = 2\n' });
  expect(await agent.stop()).toEqual(held(/test_cart.py::test_total/));
  expect(readFileSync(repo.rows().at(-1).log, 'utf8')).toContain('collected 1 item');

  repo.write({ 'cart.py': 'TOTAL = 2 - 1\n' });
  expect(await agent.stop()).toEqual(GREEN);
  expect(repo.rows().at(-1).detail).toBe('5 passed');
});
