import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { ratifiedUnit } from '../support/units.ts';

const sh = (script) => ({ command: ['sh', '-c', script] });
const FIX = sh('echo 42 > answer.txt');
const limited = (when, before = '') =>
  sh(`${before} echo "Usage limit reached. Try again ${when}."; exit 75`);
const config = (settings) => ({
  'b3ubot.yaml': JSON.stringify({
    allow: ['gate.sh'],
    checks: { gate: { run: ['./gate.sh'] } },
    ...settings,
  }),
});

/** A project that the person's own edit has left red. */
function broken(settings) {
  const repo = project({ ...WRONG_ANSWER_PROJECT, 'answer.txt': '42\n', ...config(settings) });
  repo.write({ 'answer.txt': '0\n' });
  repo.commit();
  return repo;
}
const VERIFY = 'verify --yes --inherited fix --json';
const callers = (repo) => repo.calls().map(({ provider }) => provider);

test('a fallback takes over with the edits so far, and no repair is spent on the limit', async () => {
  const providers = {
    first: limited('at 5pm', 'echo begun > notes.txt;'),
    absent: { command: ['no-such-agent'] },
    spare: sh(
      'test -f notes.txt && if grep -qx 1 answer.txt; then echo 42; else echo 1; fi > next && mv next answer.txt',
    ),
  };
  const repo = broken({ provider: 'first', fallback: ['absent', 'spare'], providers });
  const { json, stderr } = await repo.run(VERIFY);

  expect(json).toMatchObject({ outcome: 'green', repairs: 2 });
  expect(stderr).toMatch(/first is at its usage limit, which resets at .*17:00/);
  expect(stderr).toContain('the fallback absent cannot be used');
  expect(callers(repo)).toEqual(['first', 'spare', 'spare']);
  expect(repo.calls()[1].prompt).toContain('cut short');
  expect(repo.read('notes.txt')).toBe('begun\n');
});

test('with no fallback it stops with the time and the command, and picks nobody by itself', async () => {
  const providers = { first: limited('at 2099-01-02T03:04:00Z', 'echo begun > notes.txt;'), spare: FIX };
  const repo = broken({ provider: 'first', providers });
  const stopped = await repo.run(VERIFY, { env: { TZ: 'UTC' } });

  expect(stopped.code).toBe(4);
  expect(stopped.json).toMatchObject({
    repairs: 0,
    limit: { provider: 'first', resets_at: '2099-01-02T03:04:00.000Z' },
    next: 'after 2099-01-02 03:04, run: b3ubot verify --yes --inherited fix',
  });
  expect(repo.git('status', '--porcelain')).toBe('');

  const tooLong = await repo.run(`${VERIFY} --wait-for-limit`);
  expect(tooLong.stderr).toContain('max_wait');
  expect((await repo.run(`${VERIFY} --provider spare`)).json.outcome).toBe('green');
  expect(callers(repo)).toEqual(['first', 'first', 'spare']);
  expect(repo.calls().at(-1).scenario).toBe('repair-1');
  expect(repo.read('notes.txt')).toBe('begun\n');
});

test('a wait that is killed goes on in the next run, and ends with the work done', async () => {
  const script = 'if mkdir "$TMPDIR/asked"; then echo "Try again in 5s"; exit 75; fi; echo 42 > answer.txt';
  const repo = await ratifiedUnit(config({ provider: 'first', providers: { first: sh(script) } }));
  const waiting = repo.start('run --yes --wait-for-limit');
  for await (const line of waiting) if (line.startsWith('Waiting until')) waiting.kill('SIGKILL');

  const { code } = await repo.run('run --yes --wait-for-limit');
  const [met, answered] = repo.calls();
  expect(code).toBe(0);
  expect(callers(repo)).toEqual(['first', 'first']);
  expect(Date.parse(answered.ts) - Date.parse(met.ts)).toBeGreaterThanOrEqual(5000);
});

test("a reviewer's limit is no reject, and the fallback's verdict is given under its own name", async () => {
  const providers = { first: limited('later'), spare: sh(`echo '{"verdict":"pass","reasons":["fine"]}'`) };
  const settings = { review: 'verifier', reviewer: 'first', providers };
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...config(settings) });
  repo.write({ 'answer.txt': '42\n' });
  const stopped = await repo.run('verify --yes --json');
  expect(stopped.json).toMatchObject({
    outcome: 'error',
    limit: { provider: 'first' },
    review: { history: [] },
  });

  repo.write(config({ ...settings, fallback: ['spare'] }));
  const { json } = await repo.run('verify --yes --json');
  expect(json).toMatchObject({ outcome: 'green', review: { history: [{ by: 'spare' }] } });
});

test('a misspelt fallback is refused before any call', async () => {
  const repo = broken({ provider: 'first', fallback: ['sapre'], providers: { first: FIX } });
  expect((await repo.run(VERIFY)).json.message).toContain('no provider called "sapre"');
  expect(repo.calls()).toEqual([]);
});

test.each([
  ['times out', { ...sh('echo 42 > answer.txt; sleep 60'), timeout: 1 }, 'timed out'],
  ['crashes', sh('echo 42 > answer.txt; kill -9 $$'), 'was killed'],
])(
  'the edits of an agent that %s are proposed as unfinished, and the gates decide',
  async (_, agent, cause) => {
    const repo = broken({ provider: 'agent', providers: { agent } });
    const { json, stderr } = await repo.run(VERIFY);
    expect(json.outcome).toBe('green');
    expect(stderr).toContain(`Unfinished: The provider agent ${cause}`);
    expect(repo.calls()).toMatchObject([{ unfinished: expect.stringContaining(cause) }]);
  },
);

test('a crash with no edit, or with one that breaks the rules, changes nothing', async () => {
  for (const script of ['exit 3', 'ln -s / answer.link; exit 3']) {
    const repo = broken({ provider: 'agent', providers: { agent: sh(script) } });
    expect((await repo.run(VERIFY)).json).toMatchObject({
      outcome: 'error',
      message: expect.stringContaining('code 3'),
    });
    expect(repo.git('status', '--porcelain')).toBe('');
  }
});
