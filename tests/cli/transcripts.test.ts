import { test } from 'vitest';
import { doubleProject, testsWith } from '../support/guarded.ts';
import { answered } from '../support/hooks.ts';
import { project } from '../support/project.ts';
import { REJECT, reviewed } from '../support/review.ts';
import { answerReply, FIXED_DOUBLE, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { transcribe } from '../support/transcript.ts';

test('help, and commands that are refused', async () => {
  const t = transcribe(project());
  await t.runAll('--help', 'verify --help', 'chek', 'check', 'verify', 'verify --max-repairs two --json');
  await t.runAll('execute --yes', 'report', 'undo', 'accept', 'status', 'ledger list', 'gates');
  await t.expectSaved('refusals');
});

test('a working tree goes from red through a repair to green, and back', async () => {
  const repo = project(answered());
  repo.write({ 'answer.txt': '7\n' });
  repo.script({
    'repair-1': answerReply(41),
    'repair-2': { ...answerReply(42), files: { 'answer.txt': '42\n7\n' } },
  });
  const t = transcribe(repo);
  await t.runAll('gates', 'gates --json', 'check', 'check --json', 'next', 'status');
  await t.runAll('verify --yes --provider mock --max-repairs 1', 'status --json', 'next --json');
  await t.runAll(
    'verify --yes --provider mock',
    'next',
    'log',
    'report',
    'report --format junit',
    'undo --all',
  );
  await t.expectSaved('repair');
});

test('a skipped test is weakened until a person accepts it', async () => {
  const repo = doubleProject(FIXED_DOUBLE);
  repo.write(testsWith("test('doubles five'", "test.skip('doubles five'"));
  const t = transcribe(repo);
  await t.runAll('check', 'verify --yes --json', 'next', 'status', 'accept', 'check', 'check');
  await t.expectSaved('weakened');
});

test('an old failure is inherited, and a missing program is an error', async () => {
  const repo = project({ ...answered(), 'answer.txt': '0\n' });
  repo.write({ 'notes.txt': 'new\n' });
  const t = transcribe(repo);
  await t.runAll('check', 'next', 'check --inherited allow');
  repo.write({ 'b3ubot.yaml': 'checks: { answer: { run: [no-such-program] } }\nallow: [no-such-program]' });
  await t.runAll('verify --yes', 'status');
  await t.expectSaved('no-repair');
});

test('a unit goes from its plan to CLOSED', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]', '']) });
  repo.script({ execute: answerReply(41), 'repair-1': answerReply(42) });
  const t = transcribe(repo);
  await t.runAll(
    'ledger add U1 answer',
    'status',
    'next',
    'verify U1 --yes',
    'ratify --yes',
    'status',
    'next',
  );
  await t.runAll('execute --yes', 'execute --yes --provider mock', 'status', 'next', 'close');
  await t.runAll('verify --yes --provider mock', 'status', 'next', 'close', 'status', 'next');
  await t.runAll('report', 'audit', 'ledger list', 'log --json', 'draft -m more', 'close --abandon');
  await t.expectSaved('unit');
});

test('a reviewer rejects, and a person overrides', async () => {
  const t = transcribe(reviewed({ reviewer: REJECT }));
  await t.runAll('check', 'next', 'review', 'next', 'status', 'verify --yes', 'next', 'status');
  await t.runAll('review --override fine', 'verify --yes');
  await t.expectSaved('verifier');
});

test('an agent takes the steps of a full review', async () => {
  const t = transcribe(reviewed({ config: { review: 'full' } }));
  await t.runAll('check', 'next', 'findings add unclear', 'done code_review --produced 0');
  await t.runAll(
    'done code_review --produced 1',
    'findings resolve F1 --dismiss clear',
    'findings',
    'status',
  );
  await t.expectSaved('full-review');
});

test('a hooked agent is held, denied and let go', async () => {
  const repo = project(answered({ max_repairs: 1 }));
  const t = transcribe(repo);
  const hook = (name, fields = {}) =>
    t.run(`hook ${name}`, { input: JSON.stringify({ session_id: 'one', cwd: repo.root, ...fields }) });
  await hook('prompt', { prompt: 'Go.' });
  await hook('stop');
  for (const answer of [1, 2, 42]) {
    repo.write({ 'answer.txt': `${answer}\n`, 'notes.txt': 'new\n' });
    await hook('stop');
  }
  for (const command of ['ls', 'b3ubot accept'])
    await hook('pre-tool-use', { tool_name: 'Bash', tool_input: { command } });
  await t.expectSaved('hooks');
});
