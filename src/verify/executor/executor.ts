import { delimiter, join } from 'node:path';
import type { Check } from '../../core/check.ts';
import type { SandboxSettings } from '../../core/config/sandbox.ts';
import { sandboxSettings } from '../../core/config/sandbox.ts';
import type { Config } from '../../core/config/schema.ts';
import type { SandboxRecord } from '../../core/gate-result.ts';
import { findHookFolders } from '../../ecosystems/ci/installed-hooks.ts';
import type { Site } from '../../ecosystems/runner.ts';
import type { Environment } from '../../os/exec.ts';
import { processScratch } from '../../repo/scratch/area.ts';
import type { Purpose } from '../../session/events.ts';
import type { Session } from '../../session/session.ts';
import { newRunId } from '../../store/egress.ts';
import { checkEnvironment } from './environment.ts';

/** Where checks are run: in the workspace, or in a copy of any tree. */
export interface Executor extends Pick<Session, 'workspace' | 'exec' | 'mask'> {
  /** More programs that a check may start. */
  allow: readonly string[];
  /** A private folder outside the workspace, for unmasked output and reports. */
  tmp: string;
  shell: NodeJS.ProcessEnv;
  env: Environment;
  sandbox: SandboxSettings;
  /** What confined each check's runs, by its name. */
  heldBy: Map<string, SandboxRecord['held_by']>;
  /** What was found installed around each folder. Any run may install more, so each run empties this. */
  toolchainHashes: Map<string, string>;
  /** Announces a run, and names the file for its output. */
  begin(check: Check, purpose: Purpose): string;
}

/** Where a check runs, in the workspace or in a copy at `root`. */
export function createSite(
  { workspace, env }: Pick<Executor, 'workspace' | 'env'>,
  check: Check,
  root = workspace.root,
): Site {
  const hooks = findHookFolders(check, env);
  const own = { ...check.env, ...(hooks.length > 0 && { PATH: [...hooks, env.PATH].join(delimiter) }) };
  return { check, root, workspace: workspace.root, cwd: join(root, check.cwd), env: { ...env, ...own } };
}

/** Its logs go to one new folder of the data home. */
export function createExecutor({ workspace, shell, exec, mask, emit }: Session, config: Config): Executor {
  let logs: string | undefined;
  let runs = 0;
  return {
    workspace,
    shell,
    env: checkEnvironment(shell, config.env ?? []),
    exec,
    mask,
    allow: config.allow ?? [],
    tmp: processScratch(workspace),
    toolchainHashes: new Map(),
    sandbox: sandboxSettings(config, shell),
    heldBy: new Map(),
    begin({ name }, purpose) {
      emit({ kind: 'run-started', check: name, purpose });
      logs ??= join(workspace.home.own, 'logs', newRunId());
      return join(logs, `${++runs}-${name.replace(/[^\w@.-]+/g, '_').slice(0, 60)}.${purpose}.log`);
    },
  };
}
