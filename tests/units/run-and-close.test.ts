import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { ANSWER, answering, stepWith } from '../support/samples.ts';
import { cloneOf } from '../support/shell.ts';

const STEP = 'steps/step.1.txt';
const EVIDENCE = 'steps/step.1.evidence.jsonl';
const PLANNED = stepWith(['[T2:gate.sh]', '']);

const ledgerWith = (row) =>
  `\ufeff# Plans\r\n\r\nState|Owner|Goal|Unit|Verified tree\r\n-|-|-|-|-\r\n${row}\r\n\r\nThe end.`;

const nextIn = async (p) => (await p.run('status --json')).json.next;

test('run takes a ledger row to CLOSED, and a fresh clone reads and audits the result', async () => {
  const p = project({ ...ANSWER, 'end_to_end.md': ledgerWith('drafting|me|this \\| that|U1|-') });
  expect(await nextIn(p)).toBe('b3ubot run U1');
  p.script({ draft: { text: PLANNED[STEP] }, execute: answering(41), 'repair-1': answering(42) });
  const { json } = await p.run('run U1 --yes --provider mock --json');

  expect(json).toMatchObject({ outcome: 'green', state: 'CLOSED', passes: 2, spending: { calls: 3 } });
  expect(p.calls()[0].prompt).toContain('this | that');
  expect(p.read('end_to_end.md')).toBe(ledgerWith(`CLOSED|me|this \\| that|U1|${json.tree}`));
  expect(p.rows('landed')).toMatchObject([{ uow: 'U1', tree: json.tree, repairs: 1 }]);
  expect(p.read('steps/step.1.retro.txt')).toMatch(/Pass 1: G1 gate.sh: fail.*Repair 1.*\[ \] G2.*\+42/s);
  expect(p.read(EVIDENCE)).not.toContain(p.root);
  p.git('apply', '--check', '--reverse', 'steps/step.1.diff');

  p.commit();
  const cwd = cloneOf(p, 'clone', '--config', 'core.autocrlf=true');
  const inClone = async (words) => (await p.run(`${words} --json`, { cwd })).json;
  const report = await inClone('report');
  expect(report).toEqual((await p.run('report U1 --json')).json);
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
  const p = project({ ...ANSWER, ...PLANNED });
  const stateAfter = async (words) => {
    const { code, json } = await p.run(`${words} --yes --json`);
    return [code, json.state];
  };
  expect(await stateAfter('run')).toEqual([3, 'RATIFIED']);
  expect((await p.run('run -m other --yes')).stderr).toContain('U1 is in RATIFIED, with another goal');
  const ratified = p.read(STEP);
  p.edit(STEP, 'It holds', 'All holds');
  expect(await nextIn(p)).toMatch(/edited after it was ratified.*draft --amend U1/);
  p.write({ [STEP]: ratified, 'answer.txt': '41\n' });
  expect(await stateAfter('run --adopt')).toEqual([1, 'VERIFYING']);
  expect(await nextIn(p)).toBe('mend it, then: b3ubot verify U1');
  p.write({ 'answer.txt': '42\n' });
  expect(await stateAfter('verify')).toEqual([0, 'RETRO']);

  p.write({ 'late.txt': 'never checked\n' });
  await p.run('check');
  expect(await nextIn(p)).toBe('b3ubot close --reverify U1 && b3ubot verify U1');
  const refused = await p.run('close');
  expect([refused.code, p.has(EVIDENCE)]).toEqual([2, false]);
  expect(refused.stderr).toMatch(/late.txt changed\nNext: b3ubot close --reverify U1/);
  expect(await stateAfter('run')).toEqual([0, 'CLOSED']);
  expect(p.rows().map(({ verdict }) => verdict)).toEqual(['fail', 'pass', 'pass', 'pass']);
  expect(p.read(STEP).match(/ENGINE VERIFICATION RECORD/g)).toHaveLength(1);
  expect(p.read('steps/step.1.retro.txt')).toMatch(/Pass 2: green.*Edited: 1 file.*added late.txt.*Pass 3/s);
  expect(p.has('end_to_end.md')).toBe(false);
});

test('a unit whose provider fails says where it stands, and can be abandoned', async () => {
  const p = project({ ...ANSWER, ...PLANNED });
  p.script({});
  expect((await p.run('run --yes --provider mock --json')).json).toMatchObject({
    outcome: 'error',
    state: 'EXECUTING',
  });
  expect((await p.run('close --abandon --reason unneeded --json')).json.state).toBe('ABANDONED');
  expect((await p.run('report')).stdout).toMatch(/Not verified.*ABANDONED \| unneeded/s);
  expect(p.rows('landed')).toEqual([]);

  p.edit(STEP, 'state: ABANDONED', 'state: CLOSED');
  expect((await p.run('audit')).stdout).toContain('it is stamped CLOSED, and its evidence says ABANDONED');
});

test('audit finds each kind of tampering', async () => {
  const p = project({ ...ANSWER, ...stepWith(['[T2:gate.sh]', '[T0:ledger_roundtrip]']) });
  p.script({ execute: answering(41), 'repair-1': answering(42) });
  await p.run('run --yes --provider mock');
  const LOG = '.git/b3ubot/verifications.jsonl';
  const flawsAfter = async (path, change) => {
    const before = p.read(path);
    p.write({ [path]: change(before) });
    const { code, json } = await p.run('audit --json');
    p.write({ [path]: before });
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

  rmSync(p.home, { recursive: true });
  rmSync(join(p.root, EVIDENCE));
  expect((await p.run('audit')).stdout).toMatch(/stamped as verified, and no row.*missing or damaged/s);
  expect((await p.run('report U1')).code).toBe(2);
});

test('a ledger row moves along the edges, and never ahead of its unit', async () => {
  const p = project({ ...ANSWER, ...PLANNED });
  const ledger = async (...words) => (await p.run(['ledger', ...words, '--json'])).json;
  p.script({});
  await ledger('add', 'U1');
  await ledger('add', 'U2', 'a | b');

  expect((await ledger('close', 'U1')).message).toBe('U1 is in DRAFTING, so its row cannot say CLOSED');
  expect((await ledger('transition', 'U2', 'retro')).message).toContain('no edge');
  await ledger('close', p.root, 'u2');
  expect((await p.run('run U2 --yes --provider mock')).stderr).toContain('U2 is CLOSED in end_to_end.md');
  expect((await ledger('list')).rows).toMatchObject([
    { unit: 'U1', goal: 'get it right', state: 'DRAFTING', step: STEP },
    { unit: 'U2', goal: 'a | b', state: 'CLOSED' },
  ]);
});
