import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { PACKAGE_ROOT, temporaryFolder, writeFiles } from './folders.ts';

export const B3UBOT = join(PACKAGE_ROOT, 'bin/b3ubot.cjs');

const KEPT_VARIABLES = [
  'PATH',
  'HOME',
  'CARGO_HOME',
  'RUSTUP_HOME',
  'PYENV_ROOT',
  'GOCACHE',
  'B3UBOT_DEBUG',
  'B3UBOT_SANDBOX',
];
const GIT_IDENTITY = { NAME: 'test', EMAIL: 'test@example.test' };

/** A real project in a temporary folder, with `files` committed, and the built command to run in it. */
export function project(files = {}, { repository = true } = {}) {
  const root = temporaryFolder(files);
  const outside = temporaryFolder();
  const env = {
    ...Object.fromEntries(KEPT_VARIABLES.map((name) => [name, process.env[name]])),
    ...Object.fromEntries(
      Object.entries(GIT_IDENTITY).flatMap(([key, value]) =>
        ['AUTHOR', 'COMMITTER'].map((who) => [`GIT_${who}_${key}`, value]),
      ),
    ),
    GIT_CONFIG_GLOBAL: '/dev/null',
    TMPDIR: outside,
  };
  const home = join(root, repository ? '.git/b3ubot' : '.b3ubot');

  const self = {
    root,
    /** A folder beside the project, for what must not be in its tree. */
    outside,
    home,
    /** What every command is started with. Tests may add to it. */
    env,
    write: (changes) => writeFiles(root, changes),
    read: (path) => readFileSync(join(root, path), 'utf8'),
    has: (path) => existsSync(join(root, path)),
    edit: (path, find, replace) => self.write({ [path]: self.read(path).replace(find, replace) }),
    git: (...args) =>
      execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd(),
    commit(message = 'work') {
      self.git('add', '--all');
      self.git('commit', '--quiet', '--allow-empty', '--message', message);
    },

    /** Starts the built command. A string of words is split at its spaces. */
    start: (words, options = {}) =>
      execa(process.execPath, [B3UBOT, ...(Array.isArray(words) ? words : words.split(' '))], {
        cwd: root,
        stdin: options.input === undefined ? 'ignore' : 'pipe',
        ...options,
        env: { ...env, ...options.env },
        extendEnv: false,
        reject: false,
        all: true,
      }),
    /** Gives `code`, `stdout`, `stderr`, both as `output`, and with `--json` the object as `json`. */
    async run(words, options) {
      const { exitCode, stdout, stderr, all } = await self.start(words, options);
      return {
        code: exitCode,
        stdout,
        stderr,
        output: all,
        json: words.includes('--json') ? JSON.parse(stdout) : undefined,
      };
    },

    /** Replies for `--provider mock`, by scenario: `draft`, `execute`, `repair-1`, … */
    script(replies) {
      writeFiles(outside, { 'replies.json': JSON.stringify(replies) });
      env.B3UBOT_MOCK = join(outside, 'replies.json');
    },
    /** Commits a config whose provider, `agent`, runs this shell script in its copy. `$CALL` counts from 1. */
    agent(script, config = {}) {
      const count = `echo >> '${outside}/calls'; CALL=$(wc -l < '${outside}/calls' | tr -d ' ')`;
      writeFiles(outside, { 'agent.sh': `#!/bin/sh\n${count}\n${script}\n` });
      const providers = { agent: { command: [join(outside, 'agent.sh')] } };
      self.write({ 'b3ubot.yaml': JSON.stringify({ provider: 'agent', providers, ...config }) });
      self.git('add', 'b3ubot.yaml');
      self.git('commit', '--quiet', '--message', 'config', 'b3ubot.yaml');
    },

    /** The egress records, oldest first: one for each provider call. */
    calls: () =>
      (existsSync(join(home, 'runs')) ? readdirSync(join(home, 'runs')).sort() : [])
        .filter((name) => name.endsWith('.json'))
        .map((name) => JSON.parse(readFileSync(join(home, 'runs', name), 'utf8'))),
    /** The rows of a log in the data home. */
    rows: (log = 'verifications') => {
      const path = join(home, `${log}.jsonl`);
      return existsSync(path)
        ? readFileSync(path, 'utf8')
            .split('\n')
            .filter(Boolean)
            .map((row) => JSON.parse(row))
        : [];
    },
  };

  if (repository) {
    self.git('init', '--quiet', '--initial-branch', 'main');
    self.commit('start');
  }
  return self;
}

/** `{ id: verdict }` for each gate of a `--json` answer. */
export function verdicts({ json }) {
  return Object.fromEntries(json.gates.map(({ id, verdict }) => [id, verdict]));
}
