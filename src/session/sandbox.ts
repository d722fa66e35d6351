import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { NETWORK, type SandboxSettings } from '../core/config/sandbox.ts';
import { EnvironmentError, tolerating } from '../core/errors.ts';
import { isWithin, readText } from '../os/files.ts';
import { type Mechanism, type NoSandbox, probeSandbox } from '../os/sandbox/probe.ts';
import type { Workspace } from '../repo/workspace.ts';

/** From the home folder. */
const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.netrc', '.git-credentials', '.config/git/credentials', '.pgpass', '.my.cnf'],
  ...[
    '.aws',
    '.azure',
    '.config/gcloud',
    '.kube',
    '.oci',
    '.config/doctl',
    '.fly',
    '.wrangler',
    '.vault-token',
  ],
  ...['.docker/config.json', '.config/containers/auth.json', '.config/gh', '.config/glab-cli', '.config/hub'],
  ...['.pypirc', '.config/pypoetry/auth.toml', '.cargo/credentials', '.cargo/credentials.toml'],
  ...['.gem/credentials', '.terraform.d/credentials.tfrc.json', '.cache/huggingface/token', '.config/op'],
  ...['.password-store', '.local/share/keyrings', 'Library/Keychains'],
];

/** These also name mirrors, so they are hidden only if they hold a login. */
const REGISTRY_SETTINGS = [
  ...[
    '.npmrc',
    '.yarnrc',
    '.yarnrc.yml',
    '.bunfig.toml',
    '.config/pip/pip.conf',
    '.pip/pip.conf',
    '.condarc',
  ],
  ...['.config/uv/uv.toml', '.m2/settings.xml', '.gradle/gradle.properties', '.nuget/NuGet/NuGet.Config'],
];
const LOGIN = /_auth|npmAuth|passw|token|secret|:\/\/[^/\s]*@/i;

/** Where each coding agent keeps its settings and its login: in the home folder, or where a variable says. */
const AGENT_SETTINGS: Record<string, readonly string[]> = {
  claude: ['.claude', '.claude.json', '$CLAUDE_CONFIG_DIR'],
  codex: ['.codex', '$CODEX_HOME'],
  gemini: ['.gemini', '$GEMINI_CLI_HOME'],
  opencode: ['.config/opencode', '.local/share/opencode', '.local/state/opencode', '.cache/opencode'],
  aider: ['.aider', '.aider.conf.yml'],
  copilot: ['.copilot', '$COPILOT_HOME'],
  cursor: ['.cursor', '.config/cursor'],
  qwen: ['.qwen'],
  goose: ['.config/goose', '.local/share/goose', '.local/state/goose'],
};

const CACHES = [
  ...['.cache', '$XDG_CACHE_HOME', 'Library/Caches', '.npm', '.yarn/berry', '.local/share/pnpm/store'],
  ...['.bun/install/cache', 'go/pkg', '$GOPATH/pkg', '$GOCACHE', '$GOMODCACHE', '.nuget/packages', '.ccache'],
  ...['.cargo', '$CARGO_HOME'].flatMap((home) => [`${home}/registry`, `${home}/git`]),
  ...['.m2/repository', '.m2/wrapper', '.gradle/caches', '.gradle/wrapper'],
];

/** Tools keep locks and logs here, beside settings and programs that nothing confined may change. */
const TOOL_HOMES = ['.', '.cargo', '$CARGO_HOME', '$RUSTUP_HOME', '.gradle', '.m2', '.config', '.local'];

const probes = new WeakMap<NodeJS.ProcessEnv, Promise<Mechanism | NoSandbox>>();

/** What can confine a process here. It is probed for once. */
export function findSandbox(shell: NodeJS.ProcessEnv): Promise<Mechanism | NoSandbox> {
  const probe = probes.get(shell) ?? probeSandbox(shell, disposablePaths(shell));
  probes.set(shell, probe);
  return probe;
}

/** The mechanism to use, if any. `on` does not go on without one. */
export async function loadSandbox(
  shell: NodeJS.ProcessEnv,
  { mode }: SandboxSettings,
): Promise<Mechanism | undefined> {
  if (mode === 'off') return undefined;
  const found = await findSandbox(shell);
  if (found.name !== 'none') return found;
  if (mode === 'on') throw new EnvironmentError(`\`sandbox: on\` cannot hold: ${found.cause}`, found.remedy);
  return undefined;
}

function expand(places: readonly string[], shell: NodeJS.ProcessEnv): string[] {
  return places.flatMap((place) => {
    const [, variable, rest = ''] = /^\$(\w+)(.*)/.exec(place) ?? [];
    if (variable === undefined) return join(shell.HOME ?? homedir(), place);
    return shell[variable] ? join(shell[variable], rest) : [];
  });
}

export function allowedPaths({ allowed }: SandboxSettings, root: string, shell: NodeJS.ProcessEnv): string[] {
  return allowed
    .filter((entry) => entry !== NETWORK)
    .flatMap((entry) => (/^~(\/|$)/.test(entry) ? expand([entry.slice(1)], shell) : resolve(root, entry)));
}

export function cachePaths(shell: NodeJS.ProcessEnv): string[] {
  return expand(CACHES, shell);
}

export function disposablePaths(shell: NodeJS.ProcessEnv): string[] {
  return expand([...TOOL_HOMES, ...CACHES], shell);
}

/** The settings of the agent that these words start, as in `claude` or `npx @openai/codex`. */
export function agentPaths(argv: readonly string[], shell: NodeJS.ProcessEnv): string[] {
  const [program = '', ...rest] = argv.map((word) => word.replace(/.*\//, ''));
  const isLauncher = /^(npx|bunx|pnpx|uvx|node|sh|bash)$/.test(program);
  const name = isLauncher ? (rest.find((word) => !word.startsWith('-')) ?? '') : program;
  const [, places = []] = Object.entries(AGENT_SETTINGS).find(([agent]) => name.startsWith(agent)) ?? [];
  return expand(places, shell);
}

/** All that are known, but for those in `needed`. */
export function findCredentials(shell: NodeJS.ProcessEnv, needed: readonly string[]): string[] {
  const holdsLogin = (path: string): boolean =>
    LOGIN.test(tolerating(['EACCES', 'EISDIR'], () => readText(path)) ?? '');
  const named = [
    '$SSH_AUTH_SOCK',
    '$KUBECONFIG',
    '$AWS_SHARED_CREDENTIALS_FILE',
    '$CARGO_HOME/credentials.toml',
  ];
  const places = [
    ...CREDENTIALS,
    ...Object.values(AGENT_SETTINGS).flat(),
    ...named,
    '$GOOGLE_APPLICATION_CREDENTIALS',
  ];
  const moved = places.flatMap((place) =>
    place.startsWith('.config/') ? place.replace('.config', '$XDG_CONFIG_HOME') : [],
  );
  return [
    ...expand([...places, ...moved], shell),
    ...expand(REGISTRY_SETTINGS, shell).filter(holdsLogin),
  ].filter((path) => !needed.some((other) => isWithin(path, other)));
}

/** The repository's own folders and the data home, and from a private worktree the person's tree too. */
export function recordPaths({ home, repository, origin }: Workspace): string[] {
  if (origin) return [origin.workspace.root, ...recordPaths(origin.workspace)];
  return [home.root, ...(repository ? [repository.gitDir, dirname(repository.objects)] : [])];
}
