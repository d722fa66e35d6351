import { expect } from 'vitest';
import { WRONG_ANSWER_PROJECT } from './samples.ts';

/** The ANSWER project, green, with its script as the one gate. */
export function answered(config = {}) {
  const checks = { answer: { tier: 'T2', run: ['./gate.sh'] } };
  return {
    ...WRONG_ANSWER_PROJECT,
    'answer.txt': '42\n',
    'b3ubot.yaml': JSON.stringify({ checks, ...config }),
  };
}

/** Plays an agent's side of one conversation with the built command. Each call gives the hook's answer. */
export function conversationIn(repo, { id = 'one', flags = [], fields = {} } = {}) {
  async function call(hook, more, options = {}) {
    const input = JSON.stringify({ session_id: id, cwd: repo.root, ...fields, ...more });
    const { code, stdout } = await repo.run(['hook', hook, ...flags], { input, ...options });
    expect(code).toBe(0);
    return JSON.parse(stdout);
  }
  return {
    prompt: (prompt = 'Get on with it.') => call('prompt', { prompt }),
    stop: (more = {}, options = {}) => call('stop', { stop_hook_active: false, ...more }, options),
    run: (command) => call('pre-tool-use', { tool_name: 'Bash', tool_input: { command } }),
  };
}

export function held(pattern) {
  return { decision: 'block', reason: expect.stringMatching(pattern) };
}

export function letGo(pattern) {
  return { systemMessage: expect.stringMatching(pattern) };
}
