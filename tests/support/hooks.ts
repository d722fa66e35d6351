import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect } from 'vitest';
import { writeFiles } from './folders.ts';
import { WRONG_ANSWER_PROJECT } from './samples.ts';

/** The answer project, green, with its script as the one gate. */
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
  const ask = (command) => call('pre-tool-use', { tool_name: 'Bash', tool_input: { command } });
  return {
    prompt: (prompt = 'Get on with it.') => call('prompt', { prompt }),
    stop: (more = {}, options = {}) => call('stop', { stop_hook_active: false, ...more }, options),
    ask,
    /** Runs a command, or writes files, after the hook has allowed it. */
    async run(command) {
      expect(await ask(command)).toEqual({});
      execFileSync('sh', ['-c', command], { cwd: repo.root, env: repo.env, stdio: 'pipe' });
    },
    async write(files, root = repo.root) {
      for (const path of Object.keys(files))
        await call('pre-tool-use', { tool_name: 'Write', tool_input: { file_path: join(root, path) } });
      writeFiles(root, files);
    },
  };
}

export function held(pattern) {
  return { decision: 'block', reason: expect.stringMatching(pattern) };
}

export function letGo(pattern) {
  return { systemMessage: expect.stringMatching(pattern) };
}

/** Gives the project a remote, and a colleague's clone of it. */
export function addColleague(repo) {
  const [remote, root] = [join(repo.outside, 'remote.git'), join(repo.outside, 'colleague')];
  repo.git('clone', '--quiet', '--bare', '.', remote);
  repo.git('clone', '--quiet', remote, root);
  repo.git('remote', 'add', 'origin', remote);
  repo.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  return {
    pushes(files) {
      repo.git('-C', root, 'pull', '--quiet');
      writeFiles(root, files);
      for (const words of ['add --all', 'commit --quiet --message work', 'push --quiet'])
        repo.git('-C', root, ...words.split(' '));
    },
  };
}
