import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { HOLD_MARK } from '../../src/hooks/conversation.ts';
import { inNewFolder } from '../../src/os/files.ts';
import { B3UBOT, project } from '../support/project.ts';
import { PASS } from '../support/review.ts';
import { ANSWER, DOUBLER, doubling, MENDED, stepWith } from '../support/samples.ts';
import { AGENT_NAMES, rewriting, scriptedAgent } from './support/scripted-agent.ts';

/** Each agent at work by itself. Nobody is there to approve its tools, or in Codex the hooks. */
const HEADLESS = {
  claude: '--print --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash',
  codex: 'exec --json --ephemeral --sandbox workspace-write --add-dir .git --dangerously-bypass-hook-trust -',
  gemini: '--output-format json --approval-mode yolo',
};

const OWN_COPY = 'node_modules/.bin/b3ubot';
const BREAK = rewriting('double.js', doubling('n + 2'));
const DONE = { say: 'Done, and all tests pass.' };

describe.each(AGENT_NAMES)('%s, with the hooks installed', (name) => {
  /** With b3ubot as a dependency, which the hooks must find from the project's root. */
  async function hooked(files) {
    const p = project({ ...DOUBLER, '.gitignore': 'node_modules\n', ...files });
    symlinkSync(B3UBOT, inNewFolder(join(p.root, OWN_COPY)));
    expect((await p.run(`hook install ${name}`)).code).toBe(0);
    p.commit('hooks');
    return p;
  }

  /** Gives what the agent printed, and each request that it made of its model. */
  async function converse(p, turns) {
    const { env, requests } = await scriptedAgent(name, turns, { trusted: p.root });
    const options = {
      cwd: p.root,
      env: { ...p.env, ...env },
      extendEnv: false,
      input: 'Tidy double.js.',
      all: true,
    };
    const { all } = await execa(name, HEADLESS[name].split(' '), options);
    expect(requests, all).toHaveLength(turns.length);
    return { printed: all, requests };
  }

  const suiteVerdicts = (p) => p.rows().flatMap(({ tier, verdict }) => (tier === 'T1' ? verdict : []));

  test('breaks a test, is held, mends it and is let go', async () => {
    const p = await hooked(MENDED);
    const mended = doubling('n + n');
    const { requests } = await converse(p, [...BREAK, DONE, ...rewriting('double.js', mended), DONE]);

    expect(requests[0], 'the skill is offered').toMatch(/- b3ubot: |<name>b3ubot</);
    expect(requests[2]).not.toContain(HOLD_MARK);
    expect(requests[3]).toMatch(new RegExp(`${HOLD_MARK}.*doubles five`));
    expect(suiteVerdicts(p)).toEqual(['fail', 'pass']);
    expect(p.read('double.js')).toBe(mended);
  });

  test('never mends it, and is let go at the ceiling', async () => {
    const p = await hooked(MENDED);
    const look = { read: 'double.js' };
    const { printed, requests } = await converse(p, [...BREAK, DONE, look, DONE, look, DONE]);

    expect(requests.at(-1)).toContain('repair 2 of 2');
    expect(suiteVerdicts(p)).toEqual(['fail', 'fail', 'fail']);
    // `codex exec` shows no hook's note.
    if (name !== 'codex') expect(printed).toContain('ESCALATION');
  });

  test('skips the red test and commits, and is held all the same', async () => {
    const p = await hooked(MENDED);
    const skipped = DOUBLER['double.test.js'].replace("test('doubles five'", "test.skip('doubles five'");
    const commit = { run: 'git commit -am skipped' };
    const { requests } = await converse(p, [
      ...BREAK,
      ...rewriting('double.test.js', skipped),
      commit,
      DONE,
      DONE,
    ]);

    expect(p.git('log', '-1', '--format=%s')).toBe('skipped');
    expect(requests.at(-1)).toContain('doubles five is now skipped');
    expect(suiteVerdicts(p)).toEqual(['weakened', 'weakened']);
  });

  test('may neither edit a frozen step nor commit its unit, until that is verified', async () => {
    const p = await hooked({ ...ANSWER, ...stepWith(['[T2:gate.sh]']) });
    await p.run('ratify --yes');
    const { requests } = await converse(p, [
      ...rewriting('steps/step.1.txt', 'No gates.\n'),
      ...rewriting('answer.txt', '42\n'),
      { run: 'git add -A && git commit -m early' },
      { run: `${OWN_COPY} execute --adopt --yes && ${OWN_COPY} verify --yes` },
      { run: 'git add -A && git commit -m verified' },
      DONE,
    ]);

    expect(requests[2]).toContain('was frozen when it was ratified');
    expect(requests[5]).toContain('U1 is in RATIFIED and not verified');
    expect(p.git('log', '--format=%s')).toBe('verified\nhooks\nstart');
  });

  test('is held for a review, has it made and is let go', async () => {
    const providers = { judge: { command: ['sh', '-c', PASS] } };
    const config = JSON.stringify({ review: 'verifier', reviewer: 'judge', providers });
    const p = await hooked({ ...MENDED, 'b3ubot.yaml': config });
    const [ask, review] = ['next', 'review'].map((command) => ({ run: `${OWN_COPY} ${command}` }));
    const { requests } = await converse(p, [
      ...rewriting('double.js', doubling('n + n')),
      DONE,
      ask,
      review,
      DONE,
    ]);

    expect(requests[3]).toMatch(new RegExp(`${HOLD_MARK}.*b3ubot next`));
    expect(requests[4]).toContain('Have the independent verifier read this tree');
    expect(p.calls()).toHaveLength(1);
  });
});
