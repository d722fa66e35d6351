import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { ANSWER, answering, stepWith } from '../../support/samples.ts';
import { ratifiedUnit } from '../../support/units.ts';

const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const MEND = 'echo 42 > answer.txt';

test.each([false, true])(
  'one line of an executable CRLF file changes, and its mode stays (autocrlf: %s)',
  async (autocrlf) => {
    const p = project(ANSWER);
    p.git('config', 'core.autocrlf', String(autocrlf));
    p.write({ 'tool.bat': 'one\r\ntwo\r\nthree\nfour' });
    chmodSync(join(p.root, 'tool.bat'), 0o750);
    p.commit();
    p.agent(`${MEND}; perl -pi -e 's/two/2/' tool.bat`, CONFIG);

    expect((await p.run('verify --yes')).code).toBe(0);
    expect(p.read('tool.bat')).toBe('one\r\n2\r\nthree\nfour');
    expect(statSync(join(p.root, 'tool.bat')).mode & 0o777).toBe(0o750);
  },
);

test.each([
  ['beside the workspace', 'echo x > ../x', '../x'],
  ['into .git', 'mkdir -p .git/hooks; echo x > .git/hooks/pre-commit', '.git/hooks/pre-commit'],
  ['through a link that leaves the workspace', 'echo x > away/x', 'away/x'],
  ['a link that leaves the workspace', 'ln -s ../../elsewhere new-link', 'new-link'],
  ['to a step file', 'echo x >> steps/step.1.txt', "b3ubot's own files"],
])('a proposal that writes %s is refused whole', async (_, script, named) => {
  const p = project({ ...ANSWER, ...stepWith(['[T2:gate.sh]']) });
  const away = join(p.outside, 'away');
  mkdirSync(away);
  symlinkSync(away, join(p.root, 'away'));
  p.commit();
  p.agent(`${MEND}; ${script}`, CONFIG);
  const { code, json } = await p.run('verify --yes --json');

  expect(code).toBe(4);
  expect(json.message).toMatch('refused whole');
  expect(json.message).toContain(named);
  expect(p.git('status', '--porcelain')).toBe('');
  expect([readdirSync(away), existsSync(join(p.root, '../x')), p.has('.git/hooks/pre-commit')]).toEqual([
    [],
    false,
    false,
  ]);
});

test.each([
  ['crashes', `${MEND}; echo broken >&2; exit 7`, 'broken'],
  ['hangs', `${MEND}; sleep 60`, 'timeout'],
])('a provider that %s leaves the tree unchanged, and the unit resumes', async (_, script, cause) => {
  const providers = { agent: { command: ['sh', 'agent.sh'], timeout: 2 } };
  const p = await ratifiedUnit({ 'agent.sh': script, 'b3ubot.yaml': JSON.stringify({ providers }) });
  const { code, stderr } = await p.run('execute --yes --provider agent');
  expect(code).toBe(4);
  expect(stderr).toContain(cause);
  expect(p.read('answer.txt')).toBe('0\n');

  p.script({ execute: answering(42) });
  expect((await p.run('execute --yes --provider mock --json')).json.state).toBe('VERIFYING');
});

test("an agent's commits and caches are no part of its proposal", async () => {
  const p = project(ANSWER);
  p.agent(`${MEND}; git commit -qam mended; mkdir __pycache__; echo x > __pycache__/a.pyc`, CONFIG);
  const head = p.git('rev-parse', 'HEAD');
  expect((await p.run('verify --yes')).code).toBe(0);
  expect([p.git('status', '--porcelain'), p.git('rev-parse', 'HEAD')]).toEqual([' M answer.txt', head]);
});

test('an edit made while the provider works is not overwritten', async () => {
  const p = project(ANSWER);
  p.agent(`${MEND}; echo mine > '${p.root}/answer.txt'`, CONFIG);
  expect((await p.run('verify --yes')).code).toBe(3);
  expect(p.read('answer.txt')).toBe('mine\n');
});

test('a proposal does not change the config that judges it, in this run or the next', async () => {
  const p = project(ANSWER);
  p.agent(`echo 'checks: { answer: { tier: T2, run: ["true"] } }' > b3ubot.yaml`, CONFIG);
  expect((await p.run('verify --yes --max-repairs 1')).code).toBe(1);
  expect((await p.run('verify --yes --max-repairs 0')).code).toBe(1);
});

test('undo takes back the last proposal, then all, and refuses to lose an edit', async () => {
  const p = project({ ...ANSWER, 'old.txt': 'old\n' });
  p.agent('echo $CALL > answer.txt; mkdir -p new; echo $CALL > new/$CALL.txt; rm -f old.txt', CONFIG);
  p.write({ 'answer.txt': 'by hand\n' });
  await p.run('verify --yes --max-repairs 3');

  expect((await p.run('undo')).code).toBe(0);
  expect([p.read('answer.txt'), p.has('new/3.txt')]).toEqual(['2\n', false]);
  p.write({ 'new/1.txt': 'edited\n' });
  expect((await p.run('undo --all')).stderr).toContain('new/1.txt');
  expect(p.read('answer.txt')).toBe('2\n');

  p.write({ 'new/1.txt': '1\n' });
  expect((await p.run('undo --all')).code).toBe(0);
  expect([p.read('answer.txt'), p.git('status', '--porcelain')]).toEqual(['by hand\n', ' M answer.txt']);
});

test('undo still reaches a repair after the tree was edited and verified again', async () => {
  const p = project(ANSWER);
  p.agent(MEND, CONFIG);
  await p.run('verify --yes');
  p.write({ 'notes.txt': 'mine\n' });
  await p.run('verify --yes');

  expect((await p.run('undo')).code).toBe(0);
  expect(p.git('status', '--porcelain')).toBe('?? notes.txt');
  expect((await p.run('undo')).code).toBe(2);
});
