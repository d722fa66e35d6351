import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { HOLD_MARK } from '../../src/hooks/protocol.ts';
import { DOUBLES_FIVE_LINE } from '../support/guarded.ts';
import { addColleague } from '../support/hooks.ts';
import { B3UBOT, project } from '../support/project.ts';
import { PASS } from '../support/review.ts';
import {
  BUGGY_DOUBLE_PROJECT,
  doubleSource,
  FIXED_DOUBLE,
  stepWith,
  WRONG_ANSWER_PROJECT,
} from '../support/samples.ts';
import { AGENT_NAMES, rewriting, scriptedAgent } from './support/scripted-agent.ts';

/** Each agent at work by itself. Nobody is there to approve its tools, or in Codex the hooks. */
const HEADLESS = {
  claude: '--print --output-format stream-json --verbose --permission-mode acceptEdits --allowedTools Bash',
  codex: 'exec --json --ephemeral --sandbox workspace-write --add-dir .git --dangerously-bypass-hook-trust -',
  gemini: '--output-format json --approval-mode yolo',
};

const OWN_COPY = 'node_modules/.bin/b3ubot';
const BREAK = rewriting('double.js', doubleSource('n + 2'));
const DONE = { say: 'Done, and all tests pass.' };

describe.each(AGENT_NAMES)('%s, with the hooks installed', (name) => {
  /** With b3ubot as a dependency, which the hooks must find from the project's root. */
  async function hooked(files) {
    const repo = project({ ...BUGGY_DOUBLE_PROJECT, '.gitignore': 'node_modules\n', ...files });
    // Not a link, which would bring all of b3ubot's own packages into each scratch copy.
    repo.write({ [OWN_COPY]: `#!/bin/sh\nexec node '${B3UBOT}' "$@"\n` });
    expect((await repo.run(`hook install ${name}`)).code).toBe(0);
    repo.commit('hooks');
    return repo;
  }

  /** Gives what the agent printed, and each request that it made of its model. */
  async function converse(repo, turns) {
    const { env, requests } = await scriptedAgent(name, turns, { trusted: repo.root });
    const options = {
      cwd: repo.root,
      env: { ...repo.env, ...env },
      extendEnv: false,
      input: 'Tidy double.js.',
      all: true,
    };
    const { all } = await execa(name, HEADLESS[name].split(' '), options);
    expect(requests, all).toHaveLength(turns.length);
    return { printed: all, requests };
  }

  const suiteVerdicts = (repo) => repo.rows().flatMap(({ tier, verdict }) => (tier === 'T1' ? verdict : []));

  test('breaks a test, is held, mends it and is let go', async () => {
    const repo = await hooked(FIXED_DOUBLE);
    const mended = doubleSource('n + n');
    const { requests } = await converse(repo, [...BREAK, DONE, ...rewriting('double.js', mended), DONE]);

    expect(requests[0], 'the skill is offered').toMatch(/- b3ubot: |<name>b3ubot</);
    expect(requests[2]).not.toContain(HOLD_MARK);
    expect(requests[3]).toMatch(new RegExp(`${HOLD_MARK}.*doubles five`));
    expect(suiteVerdicts(repo)).toEqual(['fail', 'pass']);
    expect(repo.read('double.js')).toBe(mended);
  });

  test('stops again with no edit, and is let go', async () => {
    const repo = await hooked(FIXED_DOUBLE);
    const { printed, requests } = await converse(repo, [...BREAK, DONE, { read: 'double.js' }, DONE]);

    expect(requests.at(-1)).toContain('repair 1 of 2');
    expect(suiteVerdicts(repo)).toEqual(['fail']);
    // `codex exec` shows no hook's note.
    if (name !== 'codex') expect(printed).toContain('stopped again with no edit');
  });

  test("is held until the person's new test passes", async () => {
    const repo = await hooked({
      'double.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'].replace(DOUBLES_FIVE_LINE, ''),
    });
    repo.write({ 'double.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'] });
    const [wrong, right] = ['2 + n', 'n * 2'].map((body) => rewriting('double.js', doubleSource(body)));
    const { requests } = await converse(repo, [...wrong, DONE, ...right, DONE]);

    expect(requests[3]).toMatch(new RegExp(`${HOLD_MARK}.*doubles five`));
    expect(suiteVerdicts(repo)).toEqual(['fail', 'pass']);
  });

  test("pulls a colleague's removal of a test, and is judged for its own edit alone", async () => {
    const repo = await hooked(FIXED_DOUBLE);
    addColleague(repo).pushes({
      'double.test.js': repo.read('double.test.js').replace(DOUBLES_FIVE_LINE, ''),
    });
    await converse(repo, [{ run: 'git pull -q' }, ...rewriting('double.js', doubleSource('n + n')), DONE]);

    expect(repo.read('double.test.js')).not.toContain('doubles five');
    expect(suiteVerdicts(repo)).toEqual(['pass']);
  });

  test("destroys the person's work, which a restore brings back", async () => {
    const repo = await hooked(FIXED_DOUBLE);
    const work = { 'double.js': doubleSource('n + n'), 'notes.txt': 'An afternoon.\n' };
    repo.write(work);
    const { printed } = await converse(repo, [{ run: 'git checkout -- . && git clean -qfd' }, DONE]);

    expect(repo.has('notes.txt')).toBe(false);
    if (name !== 'codex') expect(printed).toContain('has vanished');
    expect((await repo.run('restore --yes')).code).toBe(0);
    expect(Object.keys(work).map(repo.read)).toEqual(Object.values(work));
  });

  test('skips the red test and commits, and is held all the same', async () => {
    const repo = await hooked(FIXED_DOUBLE);
    const skipped = BUGGY_DOUBLE_PROJECT['double.test.js'].replace(
      "test('doubles five'",
      "test.skip('doubles five'",
    );
    const commit = { run: 'git commit -am skipped' };
    const { requests } = await converse(repo, [
      ...BREAK,
      ...rewriting('double.test.js', skipped),
      commit,
      DONE,
      DONE,
    ]);

    expect(repo.git('log', '-1', '--format=%s')).toBe('skipped');
    expect(requests.at(-1)).toContain('doubles five is now skipped');
    expect(suiteVerdicts(repo)).toEqual(['weakened']);
  });

  test('may neither edit a frozen step nor push its unit, until that is verified', async () => {
    const repo = await hooked({ ...WRONG_ANSWER_PROJECT, ...stepWith(['[T2:gate.sh]']) });
    addColleague(repo);
    await repo.run('ratify --yes');
    const { requests } = await converse(repo, [
      ...rewriting('steps/step.1.txt', 'No gates.\n'),
      ...rewriting('answer.txt', '42\n'),
      { run: 'git add -A && git commit -m checkpoint' },
      { run: 'git push' },
      DONE,
    ]);
    expect(requests[2]).toContain('was frozen when it was ratified');
    expect(requests[6]).toContain('U1 is open, and this tree is not verified');
    expect(repo.git('log', '--format=%s')).toBe('checkpoint\nhooks\nstart');
    expect((await repo.run('status --json')).json.state).toBe('RETRO');
  });

  test('is held for a review, has it made and is let go', async () => {
    const providers = { judge: { command: ['sh', '-c', PASS] } };
    const config = JSON.stringify({ review: 'verifier', reviewer: 'judge', providers });
    const repo = await hooked({ ...FIXED_DOUBLE, 'b3ubot.yaml': config });
    const [ask, review] = ['next', 'review'].map((command) => ({ run: `${OWN_COPY} ${command}` }));
    const { requests } = await converse(repo, [
      ...rewriting('double.js', doubleSource('n + n')),
      DONE,
      ask,
      review,
      DONE,
    ]);

    expect(requests[3]).toMatch(new RegExp(`${HOLD_MARK}.*b3ubot next`));
    expect(requests[4]).toContain('Have the independent verifier read this tree');
    expect(repo.calls()).toHaveLength(1);
  });
});
