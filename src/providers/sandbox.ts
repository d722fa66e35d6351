import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import type { Check } from '../core/check.ts';
import type { SandboxSettings } from '../core/config/sandbox.ts';
import { sandboxSettings } from '../core/config/sandbox.ts';
import type { Config } from '../core/config/schema.ts';
import { configuredChecks } from '../core/config/schema.ts';
import type { SandboxRecord } from '../core/gate-result.ts';
import type { Command, Sandbox } from '../os/exec.ts';
import { isWithin, nearestFolder, readText, resolveLinks } from '../os/files.ts';
import { Git, GitError } from '../os/git.ts';
import type { SandboxPolicy } from '../os/sandbox/policy.ts';
import { findVirtualenv, isSystemPath } from '../repo/places.ts';
import { scratchArea, scratchRoot } from '../repo/scratch/area.ts';
import type { Workspace } from '../repo/workspace.ts';
import { personsWorkspace } from '../repo/workspace.ts';
import { findOraclePaths, heldOutPaths } from '../session/config.ts';
import {
  agentPaths,
  allowedPaths,
  disposablePaths,
  findCredentials,
  loadSandbox,
  recordPaths,
} from '../session/sandbox.ts';
import type { Session } from '../session/session.ts';

/** The logins that an agent uses when a variable sends it to a cloud's models. */
const CLOUD_LOGINS = {
  AWS_PROFILE: '.aws',
  CLAUDE_CODE_USE_BEDROCK: '.aws',
  CLAUDE_CODE_USE_VERTEX: '.config/gcloud',
  GOOGLE_GENAI_USE_VERTEXAI: '.config/gcloud',
  VERTEXAI_PROJECT: '.config/gcloud',
  CLAUDE_CODE_USE_FOUNDRY: '.azure',
};

/** The sandbox for a provider's or a reviewer's program, given the folders that are its own. */
export async function confineProvider(
  session: Session,
  config: Config,
  own: readonly string[],
  command: Command,
): Promise<{ sandbox?: Sandbox; held: SandboxRecord }> {
  const settings = sandboxSettings(config, session.shell);
  const { mode } = settings;
  const mechanism = await loadSandbox(session.shell, settings);
  if (!mechanism) return { held: { mode, held_by: mode === 'off' ? undefined : 'none' } };
  const { root } = personsWorkspace(session.workspace);
  const checks = configuredChecks(config);
  // Beside a private worktree, the person's own tree holds them too.
  const originals = session.workspace.origin
    ? heldOutPaths(root, checks).map((path) => join(root, path))
    : [];
  const oracles = [...findOracleFiles(root, checks), ...originals];
  const sandbox = mechanism.confine(providerPolicy(session, settings, { own, oracles }, command));
  return { sandbox, held: { mode, held_by: mechanism.name } };
}

function providerPolicy(
  { workspace, shell }: Session,
  settings: SandboxSettings,
  { own, oracles }: { own: readonly string[]; oracles: readonly string[] },
  { argv, env }: Command,
): SandboxPolicy {
  const readOnly = [workspace.root, ...recordPaths(workspace)];
  // The checks' copies have the held-out tests, and are what the proposal will be judged against.
  const hidden = [scratchRoot(workspace), ...findHeldOutPlaces(workspace, oracles)];
  const common = { network: true, state: join(scratchArea(workspace), 'sandbox-providers') };
  const settingsPaths = agentPaths(argv, { ...shell, ...env });
  if (settings.mode !== 'on') {
    // A repository of dotfiles holds the agent's own settings too.
    const holdsHome = readOnly.some((path) => isWithin(path, shell.HOME ?? '/'));
    const writable = [...own, ...(holdsHome ? settingsPaths : [])];
    return { ...common, writesElsewhere: true, writable, readOnly, hidden, disposable: [] };
  }

  const allowed = allowedPaths(settings, workspace.root, shell).filter(
    (path) => ![...readOnly, ...hidden].some((closed) => isWithin(closed, path)),
  );

  const logins = Object.entries(CLOUD_LOGINS).flatMap(([name, path]) =>
    env[name] ? join(shell.HOME ?? '/', path) : [],
  );
  const writable = [...own, ...allowed, ...settingsPaths];
  const needed = [...writable, ...logins, ...argv, env.GOOGLE_APPLICATION_CREDENTIALS ?? '/'];
  return {
    ...common,
    writesElsewhere: false,
    writable,
    readOnly,
    hidden: [...hidden, ...findCredentials(shell, needed.filter(isAbsolute))],
    disposable: disposablePaths(shell),
  };
}

/** The held-out files, and all that holds a copy of them or their output. */
function findHeldOutPlaces({ root, home }: Workspace, paths: readonly string[]): string[] {
  if (paths.length === 0) return [];
  const records = isWithin(home.root, root) ? home.own : home.root;
  return [records, ...paths.flatMap((path) => [path, ...findInRepository(path)])];
}

/** The objects of the repository that holds a path, and that path in its other worktrees. */
function findInRepository(path: string): string[] {
  const folder = nearestFolder(path);
  const git = new Git({ cwd: folder });
  const ask = (...words: string[]): string[] => {
    try {
      return git.lookUp(words).toString().split('\n');
    } catch (error) {
      if (error instanceof GitError) return [];
      throw error;
    }
  };
  const [top, objects] = ask('rev-parse', '--show-toplevel', '--git-path', 'objects');
  if (!top || !objects) return [];
  const store = resolve(folder, objects);
  const alternates =
    readText(join(store, 'info', 'alternates'))
      ?.split('\n')
      .filter(Boolean) ?? [];
  const worktrees = ask('worktree', 'list', '--porcelain').flatMap(
    (line) => /^worktree (.*)/.exec(line)?.[1] ?? [],
  );
  return [
    store,
    ...['lfs', 'modules'].map((name) => join(dirname(store), name)),
    ...alternates.map((other) => resolve(store, other)),
    ...worktrees.map((worktree) => join(worktree, relative(top, resolveLinks(path)))),
  ];
}

/** The oracles' files and folders wherever they are, less the programs that run them. */
function findOracleFiles(workspace: string, checks: readonly Check[]): string[] {
  const isOwnScript = (path: string): boolean =>
    !isSystemPath(path) && !findVirtualenv(path) && !path.includes('/node_modules/');
  return findOraclePaths(workspace, checks, isOwnScript).filter((path) => !isWithin(path, workspace));
}
