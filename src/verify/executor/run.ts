import { mkdtempSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Check } from '../../core/check.ts';
import { defineCheck } from '../../core/check.ts';
import type { CheckResult } from '../../core/check-result.ts';
import { EnvironmentError } from '../../core/errors.ts';
import type { Job, Runner } from '../../ecosystems/runner.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { hashJson } from '../../os/digest.ts';
import { makeFolder, remove } from '../../os/files.ts';
import { resolveExisting } from '../../os/sandbox/mounts.ts';
import { listUnixSockets } from '../../os/sandbox/services.ts';
import { scratchArea } from '../../repo/scratch/area.ts';
import type { CheckCopy } from '../../repo/scratch/for-checks.ts';
import { withCheckCopy } from '../../repo/scratch/for-checks.ts';
import type { Purpose } from '../../session/events.ts';
import { withCause } from '../verdict/causes.ts';
import type { TreeRun } from '../verdict/facts.ts';
import { missesFiles } from './complaints.ts';
import { checkEnvironment } from './environment.ts';
import type { Executor } from './executor.ts';
import { createSite } from './executor.ts';
import { layOverlay, requiringHeldOut } from './oracle.ts';
import { runCheck } from './run-check.ts';
import { runConfined } from './sandbox.ts';

export interface CheckRequest extends Pick<Job, 'only' | 'listsRest' | 'parts'> {
  check: Check;
  purpose: Purpose;
  /** The files that differ between the base and the working tree. */
  changed: readonly string[];
  /** Runs the prepared job in place of the check's runner. */
  run?: Runner['run'];
}

export function runInWorkspace(executor: Executor, request: CheckRequest): Promise<CheckResult> {
  return runAt(executor, executor.workspace.root, request);
}

/** `staysBehind` names ignored files that the copy is not to get. */
export function runInCopy(
  executor: Executor,
  tree: string,
  request: CheckRequest,
  staysBehind: (path: string) => boolean = () => false,
): Promise<TreeRun> {
  const { overlay } = request.check;
  async function runIn(copy: CheckCopy, runThere: RunCheck): Promise<TreeRun> {
    try {
      const heldOut =
        overlay === undefined ? undefined : layOverlay(executor.workspace.root, overlay, copy.root);
      const run = await runThere(request);
      const isWhole = heldOut && !request.only;
      return {
        run: isWhole ? requiringHeldOut(run, heldOut) : run,
        isFaithful: copy.isFaithful(request.changed),
      };
    } catch (error) {
      if (!(error instanceof EnvironmentError)) throw error;
      const run = {
        ending: 'unrunnable',
        cause: error.message,
        remedy: error.next,
        durationMs: 0,
        excerpt: '',
      } as const;
      return { run, isFaithful: false };
    }
  }

  return withRunsInCopy(executor, tree, runIn, staysBehind);
}

type RunCheck = (request: CheckRequest) => Promise<CheckResult>;

/** Lends a copy of a tree, with the way to run checks there. */
export function withRunsInCopy<T>(
  executor: Executor,
  tree: string,
  use: (copy: CheckCopy, run: RunCheck) => Promise<T>,
  staysBehind: (path: string) => boolean = () => false,
): Promise<T> {
  const lend = (copy: CheckCopy): Promise<T> =>
    use(copy, (request) => runPrepared({ ...executor, env: copy.env }, copy, request));
  const toolchain = checkEnvironment(executor.env, []);
  const project = Object.fromEntries(
    Object.entries(executor.env).filter(([name, value]) => toolchain[name] !== value),
  );
  // A copy of the folder that a service listens in would not reach the service.
  const shared = executor.sandbox.network ? resolveExisting(listUnixSockets().map(dirname)) : [];
  return withCheckCopy(executor.workspace, tree, staysBehind, lend, { toolchain, project }, shared);
}

/** A check that misses what CI's earlier steps make is run again after them. They write, so `root` is a copy. */
async function runPrepared(
  executor: Executor,
  { root, slot }: CheckCopy,
  request: CheckRequest,
): Promise<CheckResult> {
  const { name, cwd, env, ci } = request.check;
  const run = await runAt(executor, root, request, [slot]);
  if (!ci?.before || !missesFiles(run)) return run;
  const { file, step, before } = ci;
  const check = defineCheck({
    name,
    tier: 'T0',
    use: 'command',
    run: ['bash', '-ec', before],
    cwd,
    env,
    ci: { file, step, kind: 'build' },
  });
  const prepared = await runAt(executor, root, { ...request, check, only: undefined }, [slot]);
  return prepared.ending === 'finished' && prepared.exitCode === 0
    ? runAt(executor, root, request, [slot])
    : run;
}

async function runAt(
  executor: Executor,
  root: string,
  { check, purpose, run: ownRun, ...selection }: CheckRequest,
  writable: readonly string[] = [],
): Promise<CheckResult> {
  const site = createSite(executor, check, root);
  const cache = makeFolder(
    join(scratchArea(executor.workspace), 'caches', hashJson([root, check.name, check.cwd])),
  );
  const request = { ...site, ...selection, cache, begin: () => executor.begin(check, purpose) };
  const runner = RUNNERS[check.use];
  const adapter = { ...runner, run: ownRun ?? ((purpose === 'fix' && runner.fix) || runner.run) };
  // Its own, since a confined run is not to reach the output of others.
  const tmp = mkdtempSync(join(makeFolder(executor.tmp), 'run-'));
  const place = { site, purpose, writable: [...writable, cache, tmp] };
  const run = await runConfined(executor, place, async (exec) =>
    withCause(await runCheck(adapter, request, { ...executor, exec, tmp }), site, executor.shell),
  ).finally(() => remove(tmp));
  executor.toolchainHashes.clear();
  return run;
}
