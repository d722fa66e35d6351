// Installs the pinned agents, then runs their tests where nothing but loopback can be reached.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

const PINNED = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
};

/** With install scripts off, Claude Code's launcher is not set up, so its binary is run directly. */
const PROGRAMS = {
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: '.bin/codex',
  gemini: '.bin/gemini',
};

if (process.platform !== 'linux') {
  console.error('These tests need Linux, for its network namespaces.');
  process.exit(2);
}

const caches = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
const cache = join(caches, 'b3ubot-agents', Object.values(PINNED).join('_'));
const bin = join(cache, 'bin');

if (!existsSync(bin)) {
  const packages = Object.entries(PINNED).map(([name, version]) => `${name}@${version}`);
  execFileSync(
    'npm',
    ['install', '--prefix', cache, '--ignore-scripts', '--no-audit', '--no-fund', ...packages],
    {
      stdio: 'inherit',
    },
  );
  mkdirSync(bin);
  for (const [name, path] of Object.entries(PROGRAMS)) {
    symlinkSync(join(cache, 'node_modules', path), join(bin, name));
  }
}

const vitest = [
  process.execPath,
  'node_modules/vitest/vitest.mjs',
  'run',
  '--config',
  'tests/agents/vitest.config.ts',
];
const withLoopback = ['sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
const { status, error } = spawnSync(
  'unshare',
  ['--map-root-user', '--net', ...withLoopback, ...vitest, ...process.argv.slice(2)],
  {
    stdio: 'inherit',
    // No key or setting of the user's comes along.
    env: { PATH: [bin, process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter), AGENTS_CACHE: cache },
  },
);
if (error) throw error;
process.exitCode = status ?? 1;
