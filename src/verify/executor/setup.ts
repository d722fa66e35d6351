import { join } from 'node:path';
import * as z from 'zod/mini';
import { defineCheck } from '../../core/check.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { hashJson } from '../../os/digest.ts';
import { listFolder, readStamp, readText } from '../../os/files.ts';
import { gitDirPath } from '../../repo/workspace.ts';
import { cacheEntry } from '../../store/cache.ts';
import type { Plan } from '../plan.ts';
import type { Executor } from './executor.ts';

const LOCKFILE =
  /[.-]lock(b|\.json|\.yaml|\.toml|file)?$|^(npm-shrinkwrap\.json|go\.sum|requirements.*\.txt)$/;

/** Runs the config's `setup:` unless it has already run for these lockfiles. Says whether it ran. */
export async function runSetup(
  executor: Executor,
  { target: { config }, gates }: Plan,
  mayReuse: boolean,
): Promise<boolean> {
  if (!config.setup) return false;
  const { root, home, origin } = executor.workspace;
  const folders = [...new Set(['.', ...gates.map(({ check }) => check.cwd)])].map((folder) =>
    join(root, folder),
  );
  const lockfiles = (): string[] =>
    folders.flatMap((folder) =>
      listFolder(folder).flatMap(({ name }) => (LOCKFILE.test(name) ? join(folder, name) : [])),
    );
  // Each checkout of a private worktree brings the person's packages anew.
  const checkout = origin ? [readStamp(join(gitDirPath(executor.workspace), 'HEAD'))] : [];
  const state = (): string => hashJson([...lockfiles().map((path) => [path, readText(path)]), ...checkout]);
  const done = cacheEntry(home, 'setup', [config.setup, folders], z.string());
  if (mayReuse && done.get() === state()) return false;

  done.drop();
  const check = defineCheck({ name: 'setup', tier: 'T2', use: 'command', run: config.setup });
  const { runInWorkspace } = await import('./run.ts');
  const online = { ...executor, sandbox: { ...executor.sandbox, network: true } };
  const run = await runInWorkspace(online, { check, purpose: 'run', changed: [] });
  const command = `setup (${config.setup.join(' ')})`;
  if (run.ending === 'unrunnable')
    throw new EnvironmentError(`${command} cannot run: ${run.cause}`, run.remedy);
  if (run.ending === 'timeout' || run.exitCode !== 0) {
    throw new EnvironmentError(
      `${command} failed:\n${run.excerpt}`,
      run.blocked?.remedy ?? `see ${run.log}, then correct \`setup:\` in b3ubot.yaml`,
    );
  }
  done.set(state());
  return true;
}
