import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { answerReply, stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { cloneOf } from '../support/shell.ts';

const STEP = 'steps/step.1.txt';
const EVIDENCE = 'steps/step.1.evidence.jsonl';
const PLANNED = stepWith(['[T2:gate.sh]', '']);

const ledgerWith = (row) =>
  `\ufeff# Plans\r\n\r\nState|Owner|Goal|Unit|Verified tree\r\n-|-|-|-|-\r\n${row}\r\n\r\nThe end.`;

const nextIn = async (repo) => (await repo.run('status --json')).json.next;

test('run takes a ledger row to CLOSED, and a fresh clone reads and audits the result', async () => {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    'end_to_end.md': ledgerWith('drafting|me|this \\| that|U1|-'),
  });
  expect(await nextIn(repo)).toBe('b3ubot run U1');
  repo.script({ draft: { text: PLANNED[STEP] }, execute: answerReply(41), 'repair-1': answerReply(42) });
  const { json } = await repo.run('run U1 --yes --provider mock --json');

  expect(json).toMatchObject({ outcome: 'green', state: 'CLOSED', passes: 2, spending: { calls: 3 } });
  expect(repo.calls()[0].prompt).toContain('this | that');
  expect(repo.read('end_to_end.md')).toBe(ledgerWith(`CLOSED|me|this \\| that|U1|${json.tree}`));
  expect(repo.rows('landed')).toMatchObject([{ uow: 'U1', tree: json.tree, repairs: 1 }]);
  expect(repo.read('steps/step.1.retro.txt')).toMatch(
    /Pass 1: G1 gate.sh: fail.*Repair 1.*\[ \] G2.*step\.1\.diff.*changed answer\.txt/s,
  );
  expect(repo.read(EVIDENCE)).not.toContain(repo.root);
  repo.git('apply', '--check', '--reverse', 'steps/step.1.diff');

  repo.commit();
  const cwd = cloneOf(repo, 'clone', '--config', 'core.autocrlf=true');
  const inClone = async (words) => (await repo.run(`${words} --json`, { cwd })).json;
  const report = await inClone('report');
  expect(report).toEqual((await repo.run('report U1 --json')).json);
  expect(report.calls.map(({ scenario }) => scenario)).toEqual(['draft', 'execute', 'repair-1']);
  expect(report.edits).toEqual([]);
  expect(await inClone('audit')).toMatchObject({ outcome: 'green', rows: 0, stamps: 2 });
  expect((await inClone('log U1 --verdict fail')).rows).toMatchObject([{ gate: 'G1', attempt: 1 }]);
  expect(await inClone('run U1 --yes')).toMatchObject({
    outcome: 'refused',
    message: expect.stringContaining('CLOSED'),
  });
});

test('run stops where a person must work, goes on from there, and closes only the verified tree', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...PLANNED });
  const stateAfter = async (words) => {
    const { code, json } = await repo.run(`${words} --yes --json`);
    return [code, json.state];
  };
  expect(await stateAfter('run')).toEqual([3, 'RATIFIED']);
  expect((await repo.run('run -m other --yes')).stderr).toContain('U1 is in RATIFIED, with another goal');
  const ratified = repo.read(STEP);
  repo.edit(STEP, 'It holds', 'All holds');
  expect(await nextIn(repo)).toMatch(/edited after it was ratified.*draft --amend U1/);
  repo.write({ [STEP]: ratified, 'answer.txt': '41\n' });
  expect(await stateAfter('run --adopt')).toEqual([1, 'VERIFYING']);
  expect(await nextIn(repo)).toBe('mend it, then: b3ubot verify U1');
  repo.write({ 'answer.txt': '42\n' });
  expect(await stateAfter('verify')).toEqual([0, 'RETRO']);

  repo.write({ 'late.txt': 'never checked\n' });
  await repo.run('check');
  expect(await nextIn(repo)).toBe('b3ubot close --reverify U1 && b3ubot verify U1');
  const refused = await repo.run('close');
  expect([refused.code, repo.has(EVIDENCE)]).toEqual([2, false]);
  expect(refused.stderr).toMatch(/late.txt changed\nNext: b3ubot close --reverify U1/);
  expect(await stateAfter('run')).toEqual([0, 'CLOSED']);
  expect(repo.rows().map(({ verdict }) => verdict)).toEqual(['fail', 'pass', 'pass', 'pass']);
  expect(repo.read(STEP).match(/ENGINE VERIFICATION RECORD/g)).toHaveLength(1);
  expect(repo.read('steps/step.1.retro.txt')).toMatch(
    /Pass 2: green.*Edited: 1 file.*added late.txt.*Pass 3/s,
  );
  expect(repo.has('end_to_end.md')).toBe(false);
});

test('a unit whose provider fails says where it stands, and can be abandoned', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...PLANNED });
  repo.script({});
  expect((await repo.run('run --yes --provider mock --json')).json).toMatchObject({
    outcome: 'error',
    state: 'EXECUTING',
  });
  expect((await repo.run('close --abandon --reason unneeded --json')).json.state).toBe('ABANDONED');
  expect((await repo.run('report')).stdout).toMatch(/Not verified.*ABANDONED \| unneeded/s);
  expect(repo.rows('landed')).toEqual([]);

  repo.edit(STEP, 'state: ABANDONED', 'state: CLOSED');
  expect((await repo.run('audit')).stdout).toContain('it is stamped CLOSED, and its evidence says ABANDONED');
});

test('audit finds each kind of tampering', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]', '[T0:ledger_roundtrip]']) });
  repo.script({ execute: answerReply(41), 'repair-1': answerReply(42) });
  await repo.run('run --yes --provider mock');
  const LOG = '.git/b3ubot/verifications.jsonl';
  const flawsAfter = async (path, change) => {
    const before = repo.read(path);
    repo.write({ [path]: change(before) });
    const { code, json } = await repo.run('audit --json');
    repo.write({ [path]: before });
    expect(code).toBe(json.flaws.length > 0 ? 1 : 0);
    return json.flaws.map(({ place, message }) => `${place}: ${message}`).join('\n');
  };
  const keeping = (order) => (text) => order.map((at) => `${text.split('\n')[at]}\n`).join('');

  expect(await flawsAfter(LOG, (text) => `${text}{"schema":1,"ts":"20`)).toBe('');
  expect(await flawsAfter(LOG, (text) => text.replace('"fail"', '"pass"'))).toMatch(
    /:2: this row was edited/,
  );
  expect(await flawsAfter(LOG, keeping([0, 2, 3]))).toMatch(/:2: the row before this one was removed/);
  expect(await flawsAfter(LOG, keeping([0, 2, 1, 3]))).toMatch(/:2: this row is out of order/);
  expect(await flawsAfter(LOG, keeping([0, 1, 2]))).toMatch(/pass 2 of U1 ran G1, and no row says the same/);
  expect(await flawsAfter(STEP, (text) => text.replace('It holds', 'All holds'))).toMatch(
    /not the step that/,
  );
  expect(await flawsAfter(EVIDENCE, (text) => text.replace('"fail"', '"pass"'))).toMatch(/not the evidence/);

  rmSync(repo.home, { recursive: true });
  rmSync(join(repo.root, EVIDENCE));
  expect((await repo.run('audit')).stdout).toMatch(/stamped as verified, and no row.*missing or damaged/s);
  expect((await repo.run('report U1')).code).toBe(2);
});

test('a ledger row moves along the edges, and never ahead of its unit', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...PLANNED });
  const ledger = async (...words) => (await repo.run(['ledger', ...words, '--json'])).json;
  repo.script({});
  await ledger('add', 'U1');
  await ledger('add', 'U2', 'a | b');

  expect((await ledger('close', 'U1')).message).toBe('U1 is in DRAFTING, so its row cannot say CLOSED');
  expect((await ledger('transition', 'U2', 'retro')).message).toContain('no edge');
  await ledger('close', repo.root, 'u2');
  expect((await repo.run('run U2 --yes --provider mock')).stderr).toContain('U2 is CLOSED in end_to_end.md');
  expect((await ledger('list')).rows).toMatchObject([
    { unit: 'U1', goal: 'get it right', state: 'DRAFTING', step: STEP },
    { unit: 'U2', goal: 'a | b', state: 'CLOSED' },
  ]);
});
