import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replyToTurn } from '../../src/cli/hook-turn.ts';
import { parsePayload } from '../../src/hooks/protocol.ts';
import { judgeToolUse } from '../../src/hooks/tool-use/tool-use.ts';
import { writeFiles } from '../support/folders.ts';
import { addColleague } from '../support/hooks.ts';
import { project } from '../support/project.ts';

const DAYS = Number(process.env.DAYS ?? 4);
const PARTS = Array.from({ length: 16 }, (_, number) => `part${number}.txt`);

/** One test for each part, which fails while the part holds the word "broken". */
const SUITE = `#!/bin/sh
broken=$(grep -l broken part*.txt)
for part in part*.txt; do
  case "$broken" in *$part*) result='<failure message="broken"/>' ;; *) result= ;; esac
  echo "<testcase classname='parts' name='$part'>$result</testcase>"
done | sed '1s/^/<testsuite>/; $s,$,</testsuite>,' > report.xml
[ -z "$broken" ]
`;

const event = fc.record({
  who: fc.constantFrom('a', 'b'),
  does: fc.constantFrom(...'edit edit script commit pull merge switch worktree person stop stop'.split(' ')),
  breaks: fc.boolean(),
});

/** The model: an agent is held exactly when a part that it broke is broken in some checkout. */
async function play(events) {
  const repo = project({
    ...Object.fromEntries(PARTS.map((part) => [part, 'sound\n'])),
    'suite.sh': SUITE,
    '.gitignore': 'report.xml\n',
    'b3ubot.yaml': JSON.stringify({
      allow: ['suite.sh'],
      checks: { parts: { run: ['./suite.sh'], report: 'report.xml' } },
    }),
  });
  const colleague = addColleague(repo);
  const [unused, roots] = [[...PARTS], [repo.root]];
  const agents = Object.fromEntries(
    ['a', 'b'].map((id) => [id, { id, cwd: repo.root, broke: [], isAtWork: false }]),
  );
  const answers = [];

  function hook({ id, cwd }, name, fields) {
    const payload = parsePayload(name, JSON.stringify({ session_id: id, ...fields }));
    const call = { agent: 'codex', payload, shell: repo.env, cwd };
    return name === 'pre-tool-use' ? judgeToolUse(call) : replyToTurn(name, call);
  }
  async function run(agent, command) {
    await hook(agent, 'pre-tool-use', { tool_name: 'Bash', tool_input: { command } });
    // git refuses some of these, as when a switch would overwrite an edit.
    return spawnSync('sh', ['-c', command], { cwd: agent.cwd, env: repo.env }).status === 0;
  }
  async function write(agent, root, part, text) {
    await hook(agent, 'pre-tool-use', { tool_name: 'Write', tool_input: { file_path: join(root, part) } });
    writeFiles(root, { [part]: text });
  }
  async function stop(agent) {
    const isBroken = ([root, part]) => readFileSync(join(root, part), 'utf8').includes('broken');
    const owed = agent.broke.filter(isBroken);
    // From the main checkout, wherever the work was.
    const answer = await hook({ ...agent, cwd: repo.root }, 'stop', {});
    expect(answer.kind, JSON.stringify([agent.id, owed, answer, events])).toBe(
      owed.length > 0 ? 'block' : 'allow',
    );
    expect(answer.note ?? '').not.toMatch(/could not run|itself failed|vanished|git \S+: /);
    answers.push(answer.kind);
    for (const [root, part] of owed) await write(agent, root, part, 'mended\n');
    if (owed.length > 0) return stop(agent);
    Object.assign(agent, { isAtWork: false, broke: [], cwd: repo.root });
  }

  for (const { who, does, breaks } of events) {
    const agent = agents[who];
    const [part, text] = [unused.pop(), breaks ? 'broken' : 'edited'];
    if (does === 'person') {
      // While an agent is at work, nothing tells the person's edit from its own.
      for (const each of Object.values(agents)) if (each.isAtWork) await stop(each);
      repo.write({ [part]: text });
      continue;
    }
    if (!agent.isAtWork) await hook(agent, 'prompt', { prompt: 'Get on with it.' });
    agent.isAtWork = true;
    if (breaks && (does === 'edit' || does === 'script')) agent.broke.push([agent.cwd, part]);
    if (does === 'pull' || does === 'merge') colleague.pushes({ [part]: text });
    const worktree = join(repo.outside, `worktree-${roots.length}`);
    await {
      edit: () => write(agent, agent.cwd, part, text),
      script: () => run(agent, `awk 'BEGIN { print "${text}" > "${part}" }'`),
      commit: () => run(agent, 'git commit -qam work'),
      pull: () => run(agent, 'git pull -q --rebase --autostash origin main'),
      merge: () => run(agent, 'git fetch -q && git merge -q --no-edit origin/main'),
      switch: () => run(agent, breaks ? `git switch -qc ${part}` : 'git switch -q main || git switch -q -'),
      async worktree() {
        await run(agent, `git worktree add -q ${worktree} origin/main`);
        roots.push(worktree);
        agent.cwd = worktree;
      },
      stop: () => stop(agent),
    }[does]();
  }
  for (const agent of Object.values(agents)) if (agent.isAtWork) await stop(agent);
  return answers;
}

test('through random days, an agent is held for what it broke and for nothing else', {
  timeout: DAYS * 60_000,
}, async () => {
  process.setMaxListeners(0);
  const days = fc.sample(fc.array(event, { minLength: 10, maxLength: PARTS.length }), {
    seed: 7,
    numRuns: DAYS,
  });
  const answers = [];
  for (const day of days) answers.push(...(await play(day)));
  expect(new Set(answers)).toEqual(new Set(['allow', 'block']));
});
