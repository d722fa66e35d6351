import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { answerReply, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { verifyingUnit } from '../support/units.ts';

const CONFIG = { checks: { answer: { tier: 'T2', run: ['sh', 'gate.sh'] } } };
const NEVER_RIGHT = { 'repair-1': answerReply(2), 'repair-2': answerReply(3), 'repair-3': answerReply(4) };

function redTree(replies, config = {}, files = {}) {
  const repo = project({
    ...WRONG_ANSWER_PROJECT,
    'b3ubot.yaml': JSON.stringify({ ...CONFIG, provider: 'mock', ...config }),
    ...files,
  });
  repo.script(replies);
  return repo;
}

test('two repairs that do not mend it end in an escalation, and running it again is the override', async () => {
  const repo = await verifyingUnit();
  repo.script({ ...NEVER_RIGHT, 'repair-3': answerReply(42) });
  const { code, json, stderr } = await repo.run('verify --yes --provider mock --json');

  expect(code).toBe(1);
  expect(json).toMatchObject({ outcome: 'red', state: 'VERIFYING', passes: 3, repairs: 2 });
  expect(stderr).toMatch(
    /ESCALATION[\s\S]*Pass 1[\s\S]*Repair 2, by mock \(scripted\), changed answer.txt[\s\S]*Pass 3[\s\S]*b3ubot undo/,
  );
  expect(repo.read('steps/step.1.txt')).not.toContain('VERIFICATION RECORD');
  expect(repo.calls()[1].prompt).toMatch(/Repair 1 made this change[\s\S]*\+2/);
  expect((await repo.run('verify --yes --provider mock --json')).json).toMatchObject({
    state: 'RETRO',
    repairs: 1,
  });
});

test.each([
  ['--max-repairs=1', 1, 1],
  ['--max-repairs 1', 1, 1],
  ['--max-repairs 0', 1, 0],
  ['--max-repairs one', 2, 0],
  ['--max-repairs -1', 2, 0],
  ['--max-repairs 1.5', 2, 0],
])('%s exits %i after %i calls', async (flag, exit, calls) => {
  const repo = redTree(NEVER_RIGHT);
  expect((await repo.run(`verify --yes ${flag} --json`)).code).toBe(exit);
  expect(repo.calls()).toHaveLength(calls);
});

test('a provider that says "done" and edits nothing gets one call', async () => {
  const repo = redTree({ 'repair-1': { text: 'Done, all tests pass' } });
  const { code, stdout } = await repo.run('verify --yes');
  expect(code).toBe(1);
  expect(stdout).toMatch(/ESCALATION[\s\S]*no change was proposed/);
  expect(repo.calls()).toHaveLength(1);
});

test('a proposal that returns to a tree that failed ends the loop, unapplied', async () => {
  const repo = redTree({ 'repair-1': answerReply(2), 'repair-2': answerReply(0) });
  expect((await repo.run('verify --yes --max-repairs 5 --json')).json).toMatchObject({
    outcome: 'red',
    passes: 2,
    repairs: 2,
  });
  expect(repo.read('answer.txt')).toBe('2\n');
});

test('a provider that gives up goes straight to a person, with its reason', async () => {
  const repo = await verifyingUnit();
  repo.script({ 'repair-1': { give_up: 'the tests contradict the step' } });
  const { code, json } = await repo.run('verify --yes --provider mock --json');
  expect(code).toBe(3);
  expect(json).toMatchObject({
    state: 'EXECUTING',
    message: expect.stringContaining('the tests contradict the step'),
  });
  expect(json.next).toContain('b3ubot execute U1');
});

test('with no provider the first red escalates', async () => {
  const { code, stdout } = await redTree({}, { provider: undefined }).run('verify --yes');
  expect(code).toBe(1);
  expect(stdout).toMatch(/ESCALATION[\s\S]*no provider is named[\s\S]*--provider/);
});

test('a suite that needs longer than its limit is a timeout, which names the setting and costs no call', async () => {
  const checks = { answer: { ...CONFIG.checks.answer, timeout: 0.5 } };
  const repo = redTree(NEVER_RIGHT, { checks }, { 'gate.sh': 'sleep 3\n' });
  repo.write({ 'answer.txt': '1\n' });
  const { code, json } = await repo.run('verify --yes --json');
  expect(code).toBe(4);
  expect(json).toMatchObject({ gates: [{ verdict: 'timeout' }], next: expect.stringContaining('timeout:') });
  expect(repo.calls()).toEqual([]);
});

test('a failure of the engine itself costs no call', async () => {
  const repo = await verifyingUnit();
  repo.script(NEVER_RIGHT);
  const logs = join(repo.home, 'workspaces/local/logs');
  rmSync(logs, { recursive: true });
  writeFileSync(logs, 'a file where a folder should be');
  const { code, json, stderr } = await repo.run('verify --yes --provider mock --json');

  expect([code, json.outcome]).toEqual([4, 'error']);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(repo.calls()).toEqual([]);
});

test('the budget is checked before every call, and the summary gives what was spent', async () => {
  const usage = { input_tokens: 900, output_tokens: 200 };
  const repo = redTree(
    { ...NEVER_RIGHT, 'repair-1': { ...answerReply(2), usage } },
    { budget: { tokens: 1000 } },
  );
  const { code, stdout } = await repo.run('verify --yes');
  expect(code).toBe(1);
  expect(stdout).toMatch(/budget.tokens is spent[\s\S]*1 provider call; tokens: 1,100; cost: unknown/);
  expect(repo.calls()).toHaveLength(1);
});

test('a red run gives its whole JSON object to a slow reader', async () => {
  const findings =
    'for n in $(seq 400); do echo "answer.txt:1: finding $n $(printf \'%0280d\' 0)"; done; exit 1\n';
  const repo = redTree(
    {},
    { provider: undefined, checks: { lint: { tier: 'T0', run: ['sh', 'gate.sh'] } } },
    { 'gate.sh': findings },
  );
  const { exitCode, stdout } = await repo
    .start('verify --yes --json')
    .pipe('sh', ['-c', 'sleep 1; cat'])
    .then(({ stdout, pipedFrom }) => ({ stdout, exitCode: pipedFrom[0].exitCode }));

  expect(exitCode).toBe(1);
  expect(stdout.length).toBeGreaterThan(100_000);
  expect(JSON.parse(stdout).gates[0].failures).toHaveLength(400);
});

test('without a terminal, verify needs --yes, and the human provider is refused even with it', async () => {
  const repo = redTree({});
  expect((await repo.run('verify --json')).json).toMatchObject({
    outcome: 'refused',
    next: 'b3ubot verify --yes',
  });
  expect((await repo.run('verify --yes --provider human --json')).json.message).toContain('needs a terminal');
  expect(repo.rows()).toEqual([]);
});

test('a secret from an ignored .env is masked in the terminal, the logs and the context', async () => {
  const secret = 'c0rrect-h0rse-battery';
  const files = {
    '.gitignore': '.env\n',
    '.env': `API_KEY=${secret}\n`,
    'gate.sh': '. ./.env; echo "error: refused $API_KEY"; exit 1\n',
  };
  const repo = redTree(NEVER_RIGHT, {}, files);
  const { output } = await repo.run('verify --yes --max-repairs 1');

  expect(output).toContain('refused [masked]');
  expect(repo.calls()[0].prompt).toContain('refused [masked]');
  expect(output).not.toContain(secret);
  expect(() => repo.git('-C', repo.home, 'grep', '--no-index', '--no-exclude-standard', secret)).toThrow(
    expect.objectContaining({ status: 1 }),
  );
});

test("inside a coding agent, the provider gets none of that agent's markers", async () => {
  const repo = project(WRONG_ANSWER_PROJECT);
  repo.agent('[ -z "$CLAUDECODE" ] && [ "$B3UBOT_PROVIDER_RUN" = 1 ] && echo 42 > answer.txt', CONFIG);
  expect((await repo.run('verify --yes --json', { env: { CLAUDECODE: '1' } })).json).toMatchObject({
    outcome: 'green',
    repairs: 1,
  });
});

test('a halted repair is not paid for once a person has mended the tree', async () => {
  const repo = await verifyingUnit();
  repo.script({ 'repair-1': { give_up: 'no idea' } });
  await repo.run('verify --yes --provider mock');
  repo.write({ 'answer.txt': '42\n' });

  expect((await repo.run('run --yes --provider mock --json')).json.state).toBe('CLOSED');
  expect(repo.calls()).toHaveLength(1);
});
