import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { answered, conversationIn, letGo } from '../support/hooks.ts';
import { B3UBOT, project } from '../support/project.ts';

const STOP = '{"session_id":"one"}';

test.each([
  ['stop', '', /NOT VERIFIED: the hook's payload is empty\nNext: b3ubot check/],
  ['stop', '{"session_id":', /NOT VERIFIED.*is not JSON/],
  ['stop', '{"session_id":"one","hook_event_name":"Nap"}', /NOT VERIFIED.*"Nap"/],
  ['stop', '{"session_id":"one","cwd":"/no/such/folder"}', /NOT VERIFIED.*is not a folder/],
  ['stop --agent clippy --new-flag', STOP, /NOT VERIFIED: --agent must be/],
  ['stop --deadline', STOP, /NOT VERIFIED: --deadline must be/],
  ['prompt', '[]', /NOT PINNED.*is not a JSON object/],
  ['pre-tool-use', '{"tool_name":"Bash","tool_input":7}', /NOT CHECKED.*`tool_input` of the wrong type/],
])('`hook %s` given %j lets the agent go, and says why', async (words, input, note) => {
  const { code, stdout } = await project({}, { repository: false }).run(`hook ${words}`, { input });
  expect({ code, answer: JSON.parse(stdout) }).toEqual({ code: 0, answer: letGo(note) });
});

test('so do a payload over the limit and a data home that cannot be written', async () => {
  const repo = project({ file: '' });
  const { stdout } = await repo.run('hook stop', { input: ' '.repeat(LIMITS.hookPayloadBytes + 1) });
  expect(JSON.parse(stdout)).toEqual(letGo(/NOT VERIFIED.*over the limit/));
  repo.env.B3UBOT_HOME = `${repo.root}/file/home`;
  expect(await conversationIn(repo).stop()).toEqual(letGo(/NOT VERIFIED.*ENOTDIR/));
});

test('an unrelated tool call needs no git, and leaves nothing behind', async () => {
  const repo = project(answered());
  repo.env.PATH = '/nowhere';
  const agent = conversationIn(repo);
  expect(await agent.ask('rm -rf dist *.log && npm test > out.txt; grep "git commit" steps/*')).toEqual({});
  expect(repo.has('.git/b3ubot')).toBe(false);
  expect(await agent.ask('git push')).toEqual(letGo(/NOT CHECKED: git is not installed/));
});

test('each agent is denied in its own words', async () => {
  const repo = project();
  const denial = (agent) => conversationIn(repo, { flags: ['--agent', agent] }).ask('b3ubot accept');
  const reason = expect.stringContaining('only a person');
  expect(await denial('codex')).toEqual({
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: reason,
    },
  });
  expect(await denial('gemini')).toEqual({ decision: 'deny', reason });
  expect(await denial('cursor')).toEqual({ permission: 'deny', user_message: reason, agent_message: reason });
});

test("Cursor is held once a stop, though it also runs Claude Code's hooks, and never after an abort", async () => {
  const repo = project({
    ...answered(),
    '.cursor/hooks.json': '{"hooks":{"stop":[{"command":"b3ubot hook stop"}]}}',
  });
  const fields = {
    session_id: null,
    cwd: null,
    conversation_id: 'c',
    cursor_version: '3',
    workspace_roots: [repo.root],
  };
  const [own, claudes] = ['cursor', 'claude'].map((agent) =>
    conversationIn(repo, { fields, flags: ['--agent', agent] }),
  );
  expect(await own.prompt()).toEqual({ continue: true });
  repo.write({ 'answer.txt': '7\n' });

  expect(await claudes.ask('ls')).toEqual({ permission: 'allow' });
  expect(await claudes.stop()).toEqual({});
  expect(await own.stop({ status: 'aborted' })).toEqual({});
  expect(await own.stop({ status: 'completed' })).toEqual({
    followup_message: expect.stringContaining('1 of 2'),
  });
});

test("inside an agent, that agent runs as a provider, clear of the outer one's markers and of the hooks", async () => {
  const repo = project(answered());
  repo.agent(
    `[ -z "$CLAUDECODE$CLAUDE_PROJECT_DIR" ] || exit 9
echo 8 > answer.txt
echo '${STOP}' | node '${B3UBOT}' hook stop > '${repo.outside}/heard'
echo 42 > answer.txt; cat '${repo.outside}/heard'`,
    JSON.parse(repo.read('b3ubot.yaml')),
  );
  repo.write({ 'answer.txt': '7\n' });
  repo.commit();
  const { code } = await repo.run('verify --yes', {
    env: { CLAUDECODE: '1', CLAUDE_PROJECT_DIR: repo.root },
  });
  expect(code).toBe(0);
  expect(repo.calls().map(({ reply }) => reply.text.trim())).toEqual(['{}']);
});
