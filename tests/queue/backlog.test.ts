import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appending, backlog, RUN_ALL, serving, standings } from '../support/backlog.ts';
import { contentsOf } from '../support/disk.ts';
import { writeFiles } from '../support/folders.ts';
import { project } from '../support/project.ts';
import { stepWith } from '../support/samples.ts';
import { atTerminal } from '../support/terminal.ts';

function personsThings(repo) {
  const asked = ['rev-parse HEAD', 'worktree list', 'ls-files --stage', 'stash list'].map((words) =>
    repo.git(...words.split(' ')),
  );
  return [contentsOf(repo.root), asked];
}

test('a conflict and a pair that is red together are repaired, and each unit is one commit', async () => {
  const repo = backlog({ A: appending('a'), B: appending('b'), C: serving('c'), D: serving('d') });
  repo.write({ 'notes.txt': 'mine\n' });
  const before = personsThings(repo);

  const answer = await repo.run(`${RUN_ALL} --parallel 4`);
  expect(answer.code, answer.output).toBe(0);
  expect(answer.json.units.map(({ state }) => state)).toEqual(Array(4).fill('CLOSED'));
  expect(repo.subjects().sort()).toEqual(['A: goal-A', 'B: goal-B', 'C: goal-C', 'D: goal-D']);
  expect(repo.git('show', 'night:list.txt').split('\n').sort()).toEqual(['a', 'b', 'start']);
  expect(repo.git('show', 'night:c.port', 'night:d.port').split('\n').sort()).toEqual(['2', '3']);
  expect(
    repo
      .tasks()
      .map((task) => task.slice(2))
      .sort()
      .join(' '),
  ).toBe('change change change change conflict repair');
  expect(personsThings(repo)).toEqual(before);

  expect((await repo.run(RUN_ALL)).code).toBe(0);
  expect(repo.tasks()).toHaveLength(6);
  repo.git('merge', '--quiet', 'night');
  expect(repo.read('end_to_end.md').match(/CLOSED/g)).toHaveLength(4);
  const audit = await repo.run('audit');
  expect(audit.code, audit.output).toBe(0);
});

test('a hopeless unit is parked, and holds up only its dependants', async () => {
  const repo = backlog({
    A: ['echo $CALL > broken'],
    B: ['touch b', 'A'],
    C: ['touch c'],
    D: ['test -e c && touch d', 'C'],
  });
  const answer = await repo.run(`${RUN_ALL} --parallel 2 --max-repairs 1`);
  expect([answer.code, standings(answer)], answer.output).toEqual([
    1,
    { A: 'parked', B: 'blocked', C: 'landed', D: 'landed' },
  ]);
  expect(repo.tasks()).toEqual(['A change', 'A repair', 'C change', 'D change']);
  expect(readFileSync(answer.json.report.markdown, 'utf8')).toMatch(
    /Needs a person.*b3ubot run A --yes --onto night.*n0 --> n1/s,
  );
  expect(readFileSync(answer.json.report.html, 'utf8')).toMatch(/Needs a person.*<svg/s);
  repo.git('apply', answer.json.units[0].attempt);
  expect(repo.has('broken')).toBe(true);
});

test('bad input is named before any call', async () => {
  const repo = backlog({ A: ['', 'B'], B: ['', 'A'] });
  const refusal = async (words) => {
    const { code, json } = await repo.run(words);
    return `${code} ${json.message}`;
  };
  expect(await refusal(RUN_ALL)).toMatch(/^2 .*cycle: A after B after A/);
  repo.edit('end_to_end.md', 'DRAFTING | A', 'DRAFTING | Z');
  expect(await refusal(RUN_ALL)).toMatch(/^2 B comes after Z/);
  repo.edit('end_to_end.md', 'DRAFTING | Z', 'DRAFTING | ');
  expect(await refusal('run --all --onto main --yes --json')).toMatch(/^2 main is checked out/);
  expect(await refusal('run --all --onto a..b --yes --json')).toMatch(/^2 a..b cannot name/);
  expect(await refusal('ledger add C goal --after Y --json')).toMatch(/^2 C comes after Y/);
  expect([repo.calls(), repo.git('branch')]).toEqual([[], '* main']);
});

test('--after gives a ledger its column, and leaves the other rows as they are', async () => {
  const repo = project();
  await repo.run('ledger add A first');
  const { json } = await repo.run('ledger add B second --after a --json');
  expect(json.rows[0].after).toBe('A');
  expect(repo.read('end_to_end.md')).toMatch(
    /After \|\n.*\n\| A \| first \| DRAFTING \| +\| +\|\n\| B .*\| A +\|\n/,
  );
});

test('a branch that someone moves meanwhile keeps their commit, and the paid work lands on it later', async () => {
  const repo = backlog({
    A: [
      'touch a; cd "$(cat $OUT/root)"; git branch -f night $(git commit-tree -p night -m theirs night^{tree})',
    ],
  });
  writeFiles(repo.outside, { root: repo.root });
  repo.git('config', 'user.name', 'them');
  repo.git('config', 'user.email', 'them@example.test');
  const { code, json } = await repo.run(RUN_ALL);
  expect([code, json.message]).toEqual([
    3,
    expect.stringContaining('someone else has moved the branch night'),
  ]);
  expect(repo.subjects()).toEqual(['theirs']);

  expect((await repo.run(RUN_ALL)).code).toBe(0);
  expect([repo.subjects(), repo.tasks()]).toEqual([['theirs', 'A: goal-A'], ['A change']]);
});

test('the budget bounds the whole run', async () => {
  const repo = backlog({ A: ['touch a'], B: ['touch b'] }, { budget: { tokens: 10 } });
  repo.write({
    'steps/step.1.txt': stepWith(['[T2:gate]'], { header: 'Proof: none' })['steps/step.1.txt'].replace(
      'U1',
      'A',
    ),
  });
  repo.script({ execute: { files: { a: '' }, usage: { input_tokens: 10 } } });
  const answer = await repo.run(`${RUN_ALL} --provider mock`);
  expect([answer.code, standings(answer)], answer.output).toEqual([3, { A: 'landed', B: 'waiting' }]);
  expect(answer.json.message).toContain('budget.tokens is spent');
});

test('a large goal is split into rows, and a table with a cycle is sent back', async () => {
  const repo = project();
  const table = (after) =>
    `| Unit | Goal | After |\n|-|-|-|\n| a | parse it | ${after} |\n| b | print it | a |\n`;
  repo.agent(`if [ $CALL = 1 ]; then echo '${table('b')}'; else echo '${table('-')}'; fi`, {
    sandbox: 'off',
  });
  const { code, output } = await repo.run('draft --split -m everything');
  expect(code, output).toBe(0);
  expect(repo.calls()[1].prompt).toContain('cycle: a after b after a');
  expect(standings(await repo.run(`${RUN_ALL} --list`))).toEqual({ a: 'ready', b: 'waiting' });
});

test('at a terminal the units are ratified together, and a board shows each one', async () => {
  const repo = backlog({ A: ['until [ -e $OUT/go ]; do sleep 0.1; done; touch a'], B: ['touch b', 'A'] });
  const terminal = atTerminal(repo, 'run --all --onto night');
  await terminal.answer(/Ratify 2 units/, 'y');
  await terminal.shows(/A +working +EXECUTING .*asking agent for the change\nB +waiting/);
  terminal.press('C-c');
  expect(await terminal.exitCode()).toBe(130);
  expect(terminal.screen()).not.toContain('STANDING');

  writeFiles(repo.outside, { go: '' });
  expect((await repo.run(RUN_ALL)).code).toBe(0);
});
