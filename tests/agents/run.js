// Installs the pinned agents, then runs their tests where nothing but loopback can be reached.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync, symlinkSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';

const PINNED = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.3',
  '@google/gemini-cli': '0.72.0',
  'opencode-ai': '1.19.5',
};

/** With install scripts off, the launchers of Claude Code and opencode are not set up, so their binaries run directly. */
const PROGRAMS = {
  claude: `@anthropic-ai/claude-code-linux-${process.arch}/claude`,
  codex: '.bin/codex',
  gemini: '.bin/gemini',
  opencode: `opencode-linux-${process.arch}/bin/opencode`,
};

if (process.platform !== 'linux') {
  console.error('These tests need Linux, for its network namespaces.');
  process.exit(2);
}

const installs = join(tmpdir(), `b3ubot-agents-${process.getuid()}`);
mkdirSync(installs, { recursive: true, mode: 0o700 });
if (lstatSync(installs).uid !== process.getuid()) throw new Error(`${installs} belongs to another user.`);
const cache = join(installs, Object.values(PINNED).join('_'));
const bin = join(cache, 'bin');

// Codex sets up its helpers only in a home outside the temporary folder.
const homes = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'b3ubot-agents');
mkdirSync(homes, { recursive: true });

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
    env: {
      PATH: [bin, process.env.PATH, '/usr/sbin', '/sbin'].join(delimiter),
      AGENTS_CACHE: cache,
      B3UBOT_SANDBOX: process.env.B3UBOT_SANDBOX,
      AGENTS_HOMES: homes,
    },
  },
);
if (error) throw error;
process.exitCode = status ?? 1;
