import { expect, test } from 'vitest';
import { contentsOf } from '../support/disk.ts';
import { project } from '../support/project.ts';
import { answerReply, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { atTerminal } from '../support/terminal.ts';

const CHECKS = { checks: { gate: { tier: 'T2', run: ['./gate.sh'] } }, sandbox: 'off' };

test('repairs that stay red leave the tree alone, and can be taken over', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent('echo $CALL > answer.txt; touch debug.out', CHECKS);
  repo.write({ 'notes.txt': 'ideas\n' });
  const before = contentsOf(repo.root);

  const { code, json, output } = await repo.run('verify --yes --isolate --json');
  expect([code, json.repairs], output).toEqual([1, 2]);
  expect(contentsOf(repo.root)).toEqual(before);
  repo.git('apply', json.attempt);
  expect(repo.read('answer.txt')).toBe('2\n');
});

test('the checks get ignored settings, the provider does not, and edits made meanwhile are kept', async () => {
  const gate = '#!/bin/sh\ntest -f local.conf && test -f node_modules/a/index.js && grep -qx 42 answer.txt\n';
  const ignored = {
    '.gitignore': 'local.conf\nnode_modules\n',
    'local.conf': 'on\n',
    'node_modules/a/index.js': '',
  };
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...ignored, 'gate.sh': gate });
  const meanwhile = `echo later > '${repo.root}/notes.txt'`;
  repo.agent(`test -f local.conf || echo $((40 + CALL)) > answer.txt; ${meanwhile}`, {
    ...CHECKS,
    isolate: true,
  });

  const { code, output } = await repo.run('verify --yes');
  expect(code, output).toBe(0);
  expect(output).not.toContain('+41');
  expect(output).toMatch(/verified on top of that.*-0\n.*\+42/s);
  expect(repo.git('status', '--porcelain')).toBe(' M answer.txt\n?? notes.txt');
  expect((await repo.run('undo --all')).code).toBe(0);
  expect(repo.read('answer.txt')).toBe('0\n');
});

test('a goal is planned, made and verified in private, and closed in the tree', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  const draft = { text: stepWith(['[T2:gate.sh]'])['steps/step.1.txt'] };
  repo.script({ draft, execute: answerReply(1), 'repair-1': answerReply(42) });
  const words = 'run -m answer --isolate --yes --provider mock --json';

  expect((await repo.run(`${words} --max-repairs 0`)).code).toBe(1);
  expect(repo.git('status', '--porcelain')).toBe('');
  const { json, output } = await repo.run(words);
  expect(json, output).toMatchObject({ outcome: 'green', state: 'CLOSED' });
  expect(repo.calls().map(({ scenario }) => scenario)).toEqual(['draft', 'execute', 'repair-1']);
  expect((await repo.run('audit')).code).toBe(0);
});

test('the person is asked once, and may send the green diff back or decline it at no cost', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent(
    'if grep -q "say why"; then echo because > why.txt; else echo $((40 + CALL)) > answer.txt; fi',
    CHECKS,
  );
  const first = atTerminal(repo, 'verify --isolate');
  await first.answer(/Apply this/, 's');
  await first.answer(/^(?!.*Apply this)/, 'say why');
  await first.shows('+because');
  await first.answer(/Apply this/, 'n');
  expect([await first.exitCode(), repo.git('status', '--porcelain')]).toEqual([3, '']);

  expect((await repo.run('verify --isolate --yes')).code).toBe(0);
  expect([repo.read('why.txt'), repo.calls().length]).toEqual(['because\n', 3]);
});
