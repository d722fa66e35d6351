import { execa } from 'execa';
import { expect, test } from 'vitest';
import { B3UBOT, project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, FIXED_DOUBLE } from '../support/samples.ts';
import { AGENT_NAMES, rewriting, scriptedAgent } from './support/scripted-agent.ts';

test.each(AGENT_NAMES)(
  '%s takes verify from red to green, from inside itself and with its hooks in',
  async (name) => {
    const repo = project(BUGGY_DOUBLE_PROJECT);
    await repo.run(`hook install ${name}`);
    repo.commit();
    const turns = [
      ...rewriting('double.js', FIXED_DOUBLE['double.js']),
      { say: 'It added where it had to multiply.' },
    ];
    const { env, requests } = await scriptedAgent(name, turns, { trusted: repo.root });
    const outer = {
      CLAUDECODE: '1',
      CLAUDE_PROJECT_DIR: repo.root,
      CODEX_SANDBOX_NETWORK_DISABLED: '1',
      GEMINI_CLI: '1',
    };

    const { json, output } = await repo.run(`verify --yes --provider ${name} --json`, {
      env: { ...env, ...outer },
    });
    expect(json, output).toMatchObject({
      outcome: 'green',
      passes: 2,
      repairs: 1,
      spending: { calls: 1, tokens: 330 },
    });
    expect(requests[0]).toContain('doubles five');
    expect(repo.read('double.js')).toBe(FIXED_DOUBLE['double.js']);
    expect(repo.git('status', '--porcelain')).toBe(' M double.js');
    expect(
      repo
        .rows()
        .filter(({ tier }) => tier === 'T1')
        .map(({ verdict }) => verdict),
    ).toEqual(['fail', 'pass']);
  },
);

test("in Codex's own sandbox, b3ubot says why it cannot keep its records", async () => {
  const repo = project(BUGGY_DOUBLE_PROJECT);
  const { env, requests } = await scriptedAgent('codex', [
    { run: `node ${B3UBOT} check` },
    { say: 'Stuck.' },
  ]);
  const words = ['exec', '--ephemeral', '--sandbox', 'workspace-write', '-'];
  await execa('codex', words, { cwd: repo.root, env, extendEnv: false, input: 'Check it.' });
  expect(requests[1]).toContain("Codex's sandbox keeps .git read-only");
});
