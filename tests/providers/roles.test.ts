import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { scriptedAcp } from '../support/providers.ts';
import { stepWith, WRONG_ANSWER_PROJECT } from '../support/samples.ts';
import { ratifiedUnit } from '../support/units.ts';

const sh = (script) => ({ command: ['sh', '-c', script] });
const answering = (value) => sh(`echo ${value} > answer.txt`);
const config = (settings) => ({ 'b3ubot.yaml': JSON.stringify(settings) });
const calls = (repo) => repo.calls().map(({ scenario, provider }) => `${scenario} ${provider}`);

const TEAM = {
  provider: 'worker',
  drafter: 'planner',
  repairer: ['cheap', 'idle', 'strong'],
  providers: {
    planner: sh(`cat <<'END'\n${stepWith(['[T2:gate.sh]'])['steps/step.1.txt']}END`),
    worker: answering(1),
    cheap: answering(2),
    idle: sh('echo "GIVE UP: too hard"'),
    strong: answering(42),
  },
};

test('each role has its provider, and the repairers take their turns', async () => {
  const repo = project({ ...WRONG_ANSWER_PROJECT, ...config(TEAM) });
  const { code, output } = await repo.run(['run', '--yes', '-m', 'get it right']);
  expect(code, output).toBe(0);
  expect(calls(repo)).toEqual([
    'draft planner',
    'execute worker',
    'repair-1 cheap',
    'repair-2 idle',
    'repair-3 strong',
  ]);
});

test('--provider stands for every role', async () => {
  const repo = await ratifiedUnit(config(TEAM));
  await repo.run('run --yes --provider cheap');
  expect(calls(repo)).toEqual(['execute cheap', 'repair-1 cheap']);
});

test("an ACP agent keeps one conversation across a unit's commands", async () => {
  const { acp, received } = scriptedAcp({
    greeting: { agentCapabilities: { loadSession: true } },
    turn: [{ write: ['answer.txt', '1\n'] }],
    resumedTurn: [{ write: ['answer.txt', '42\n'] }],
  });
  const repo = await ratifiedUnit(config({ provider: 'agent', providers: { agent: { acp } } }));
  expect((await repo.run('execute --yes')).code).toBe(0);
  expect((await repo.run('verify --yes')).code).toBe(0);

  const opened = received().filter(({ params }) => params.cwd);
  expect(opened.map(({ method }) => method)).toEqual(['session/new', 'session/load']);
  expect(opened[1].params.cwd).toBe(opened[0].params.cwd);
});
