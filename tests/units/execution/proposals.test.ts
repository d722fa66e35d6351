import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { answerReply, stepWith, WRONG_ANSWER_PROJECT } from '../../support/samples.ts';
import { ratifiedUnit } from '../../support/units.ts';

const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const MEND = 'echo 42 > answer.txt';

test.each([false, true])(
  'one line of an executable CRLF file changes, and its mode stays (autocrlf: %s)',
  async (autocrlf) => {
    const repo = project(WRONG_ANSWER_PROJECT);
    repo.git('config', 'core.autocrlf', String(autocrlf));
    repo.write({ 'tool.bat': 'one\r\ntwo\r\nthree\nfour' });
    chmodSync(join(repo.root, 'tool.bat'), 0o750);
    repo.commit();
    repo.agent(`${MEND}; perl -pi -e 's/two/2/' tool.bat`, CONFIG);

    expect((await repo.run('verify --yes')).code).toBe(0);
    expect(repo.read('tool.bat')).toBe('one\r\n2\r\nthree\nfour');
    expect(statSync(join(repo.root, 'tool.bat')).mode & 0o777).toBe(0o750);
  },
);

test.each([
  ['beside the workspace', 'echo x > ../x', '../x'],
  ['into .git', 'mkdir -p .git/hooks; echo x > .git/hooks/pre-commit', '.git/hooks/pre-commit'],
  ['through a link that leaves the workspace', 'echo x > away/x', 'away/x'],
  ['a link that leaves the workspace', 'ln -s ../../elsewhere new-link', 'new-link'],
  ['to a step file', 'echo x >> steps/step.1.txt', "b3ubot's own files"],
])('a proposal that writes %s is refused whole', async (_, script, named) => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
  const away = join(repo.outside, 'away');
  mkdirSync(away);
  symlinkSync(away, join(repo.root, 'away'));
  repo.commit();
  repo.agent(`${MEND}; ${script}`, CONFIG);
  const { code, json } = await repo.run('verify --yes --json');

  expect(code).toBe(4);
  expect(json.message).toMatch('refused whole');
  expect(json.message).toContain(named);
  expect(repo.git('status', '--porcelain')).toBe('');
  expect([readdirSync(away), existsSync(join(repo.root, '../x')), repo.has('.git/hooks/pre-commit')]).toEqual(
    [[], false, false],
  );
});

test.each([
  ['crashes', 'echo broken >&2; exit 7', 'broken'],
  ['hangs', 'sleep 60', 'timeout'],
])(
  'a provider that %s before any edit leaves the tree unchanged, and the unit resumes',
  async (_, script, cause) => {
    const providers = { agent: { command: ['sh', 'agent.sh'], timeout: 2 } };
    const repo = await ratifiedUnit({ 'agent.sh': script, 'b3ubot.yaml': JSON.stringify({ providers }) });
    const { code, stderr } = await repo.run('execute --yes --provider agent');
    expect(code).toBe(4);
    expect(stderr).toContain(cause);
    expect(repo.read('answer.txt')).toBe('0\n');

    repo.script({ execute: answerReply(42) });
    expect((await repo.run('execute --yes --provider mock --json')).json.state).toBe('VERIFYING');
  },
);

test("an agent's commits and caches are no part of its proposal", async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent(`${MEND}; git commit -qam mended; mkdir __pycache__; echo x > __pycache__/a.pyc`, CONFIG);
  const head = repo.git('rev-parse', 'HEAD');
  expect((await repo.run('verify --yes')).code).toBe(0);
  expect([repo.git('status', '--porcelain'), repo.git('rev-parse', 'HEAD')]).toEqual([' M answer.txt', head]);
});

test('an edit made while the provider works is not overwritten', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  // The script stands in for the person, and so must reach the workspace.
  repo.agent(`${MEND}; echo mine > '${repo.root}/answer.txt'`, { ...CONFIG, sandbox: 'off' });
  expect((await repo.run('verify --yes')).code).toBe(3);
  expect(repo.read('answer.txt')).toBe('mine\n');
});

test('a proposal does not change the config that judges it, in this run or the next', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent(`echo 'checks: { answer: { tier: T2, run: ["true"] } }' > b3ubot.yaml`, CONFIG);
  expect((await repo.run('verify --yes --max-repairs 1')).code).toBe(1);
  expect((await repo.run('verify --yes --max-repairs 0')).code).toBe(1);
});

test('undo takes back the last proposal, then all, and refuses to lose an edit', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, 'old.txt': 'old\n' });
  repo.agent('echo $CALL > answer.txt; mkdir -p new; echo $CALL > new/$CALL.txt; rm -f old.txt', CONFIG);
  repo.write({ 'answer.txt': 'by hand\n' });
  await repo.run('verify --yes --max-repairs 3');

  expect((await repo.run('undo')).code).toBe(0);
  expect([repo.read('answer.txt'), repo.has('new/3.txt')]).toEqual(['2\n', false]);
  repo.write({ 'new/1.txt': 'edited\n' });
  expect((await repo.run('undo --all')).stderr).toContain('new/1.txt');
  expect(repo.read('answer.txt')).toBe('2\n');

  repo.write({ 'new/1.txt': '1\n' });
  expect((await repo.run('undo --all')).code).toBe(0);
  expect([repo.read('answer.txt'), repo.git('status', '--porcelain')]).toEqual([
    'by hand\n',
    ' M answer.txt',
  ]);
});

test('undo still reaches a repair after the tree was edited and verified again', async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent(MEND, CONFIG);
  await repo.run('verify --yes');
  repo.write({ 'notes.txt': 'mine\n' });
  await repo.run('verify --yes');

  expect((await repo.run('undo')).code).toBe(0);
  expect(repo.git('status', '--porcelain')).toBe('?? notes.txt');
  expect((await repo.run('undo')).code).toBe(2);
});
