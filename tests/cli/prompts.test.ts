import { expect, test } from 'vitest';
import { writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import {
  answerReply,
  BUGGY_DOUBLE_PROJECT,
  FIXED_DOUBLE,
  stepWith,
  WRONG_ANSWER_PROJECT,
} from '../support/samples.ts';
import { atTerminal } from '../support/terminal.ts';
import { ratifiedUnit } from '../support/units.ts';

const APPLY = /Apply this\?/;

test("ratify shows the plan, and a person's answer to a question reaches the provider", async () => {
  const more =
    '## (4) LOCKs\n\n    C-1-A  The gate stays.\n\n## (5) Open questions\n\n    Q-1-A  Hex? LEAN: no.\n    Q-1-B  Signed? LEAN: no.\n';
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]'], { more }) });
  const terminal = atTerminal(repo, 'ratify');
  await terminal.answer(/Ratify U1/, 'a');
  await terminal.answer(/accepts the lean/, '');
  await terminal.shows(/^Q-1-B/m);
  await terminal.answer(/accepts the lean/, 'yes, always');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).toContain('C-1-A  The gate stays.');

  repo.script({ execute: answerReply(42) });
  await repo.run('execute --yes --provider mock');
  expect(repo.calls()[0].prompt).toMatch(/Hex\? Answer: no\.\n.*Signed\? Answer: yes, always/);
});

test('a declined proposal writes nothing, and is shown again without being paid for again', async () => {
  const repo = await ratifiedUnit();
  repo.script({ execute: { files: { 'answer.txt': '42\n', 'note.txt': '\x1b[2Jhidden\u202e\n' } } });
  const first = atTerminal(repo, 'execute --provider mock');
  await first.answer(APPLY, 'n');
  expect(await first.exitCode()).toBe(3);
  expect(first.screen()).toMatch(/changed +answer.txt +\+1 -1[\s\S]*\+42[\s\S]*\+\\x1b\[2Jhidden\\u202e/);
  expect(first.screen('-e')).toContain('\x1b[32m+42');
  expect(repo.read('answer.txt')).toBe('0\n');

  const second = atTerminal(repo, 'execute', { env: { NO_COLOR: '1' } });
  await second.answer(APPLY, 'y');
  expect(await second.exitCode()).toBe(0);
  expect(second.screen('-e')).not.toContain('\x1b[');
  expect([repo.read('answer.txt'), repo.calls().length]).toEqual(['42\n', 1]);
});

test('when a person edits one of three files during the review, none is written', async () => {
  const repo = await ratifiedUnit({ 'b.txt': 'b\n', 'c.txt': 'c\n' });
  repo.script({ execute: { files: { 'answer.txt': '42\n', 'b.txt': 'B\n', 'c.txt': 'C\n' } } });
  const terminal = atTerminal(repo, 'execute --provider mock');
  await terminal.shows(APPLY);
  repo.write({ 'c.txt': 'mine\n' });
  await terminal.answer(APPLY, 'y');

  expect(await terminal.exitCode()).toBe(3);
  expect(['answer.txt', 'b.txt', 'c.txt'].map(repo.read)).toEqual(['0\n', 'b\n', 'mine\n']);
});

test('a long diff goes through the pager, and Ctrl-C at the prompt leaves a unit that resumes', async () => {
  const repo = await ratifiedUnit();
  repo.script({ execute: answerReply('line\n'.repeat(50)) });
  const terminal = atTerminal(repo, 'execute --provider mock', {
    rows: 20,
    env: { PAGER: 'sed s/^/paged:/' },
  });
  await terminal.shows(APPLY);
  terminal.press('C-c');

  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.screen().match(/paged:\+line/g)).toHaveLength(50);
  expect((await repo.run('status --json')).json).toMatchObject({
    state: 'EXECUTING',
    resumes_at: 'human_gate',
  });
});

test('the running gate is shown live, with its time', async () => {
  const gate = 'until [ -e "$TMPDIR/go" ]; do sleep 0.1; done\n';
  const repo = project({ 'gate.sh': gate, 'b3ubot.yaml': 'checks:\n  slow: { run: [sh, gate.sh] }\n' });
  const terminal = atTerminal(repo, 'verify');
  await terminal.shows(/pass 1: slow, running \d+\.\d s/);
  writeFiles(repo.outside, { go: '' });
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).not.toContain('running');
});

test('the human provider relays a prompt, and takes a pasted reply', async () => {
  const repo = await ratifiedUnit();
  const terminal = atTerminal(repo, 'execute --yes --provider human');
  await terminal.answer(/Paste the reply/, '--- a/answer.txt\n+++ b/answer.txt\n@@ -1 +1 @@\n-0\n+42\nEND');
  expect(await terminal.exitCode()).toBe(0);
  expect(repo.read('answer.txt')).toBe('42\n');
});

test('an intended test change costs one look and one key, before any repair', async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  repo.edit('double.test.js', /test\('doubles five'.*\n/, '');
  repo.script({});
  const terminal = atTerminal(repo, 'verify --provider mock');
  await terminal.answer(/Accept them\?/, 'y');

  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).toMatch(/double.test.js::doubles five[\s\S]*-test\('doubles five'/);
  expect(repo.calls()).toEqual([]);
});
