import { join } from 'node:path';
import type { Check } from '../../core/check.ts';
import type { CheckResult, TestResult } from '../../core/check-result.ts';
import type { Config } from '../../core/config/schema.ts';
import { EnvironmentError } from '../../core/errors.ts';
import type { Site } from '../../ecosystems/runner.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { hashJson } from '../../os/digest.ts';
import type { Environment } from '../../os/exec.ts';
import { makeFolder } from '../../os/files.ts';
import { processScratch, scratchArea } from '../../repo/scratch/area.ts';
import { type CheckCopy, withCheckCopy } from '../../repo/scratch/for-checks.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { Purpose } from '../../session/events.ts';
import type { Session } from '../../session/session.ts';
import { newRunId } from '../../store/egress.ts';
import { withCause } from '../verdict/causes.ts';
import type { TreeRun } from '../verdict/facts.ts';
import { checkEnvironment } from './environment.ts';
import { layOverlay, requiringHeldOut } from './oracle.ts';
import { type Bench, observe } from './run-check.ts';

/** Where checks are run: in the workspace, or in a copy of any tree. */
export interface Executor {
  workspace: Workspace;
  bench: Bench;
  shell: NodeJS.ProcessEnv;
  env: Environment;
  /** What was found installed around each folder. Any run may install more, so each run empties this. */
  seenAround: Map<string, string>;
  /** Announces a run, and names the file for its output. */
  begin(check: Check, purpose: Purpose): string;
}

export interface CheckRequest {
  check: Check;
  purpose: Purpose;
  /** The files that differ between the base and the working tree. */
  changed: readonly string[];
  only?: readonly TestResult[];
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
  async function runIn(copy: CheckCopy): Promise<TreeRun> {
    try {
      const heldOut =
        overlay === undefined ? undefined : layOverlay(executor.workspace.root, overlay, copy.root);
      const run = await runAt({ ...executor, env: copy.env }, copy.root, request);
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

  const toolchain = checkEnvironment(executor.env, []);
  const project = Object.fromEntries(
    Object.entries(executor.env).filter(([name, value]) => toolchain[name] !== value),
  );
  return withCheckCopy(executor.workspace, tree, staysBehind, runIn, { toolchain, project });
}

async function runAt(
  executor: Executor,
  root: string,
  { check, purpose, changed, only }: CheckRequest,
): Promise<CheckResult> {
  const site = siteOf(executor, check, root);
  const cache = makeFolder(
    join(scratchArea(executor.workspace), 'caches', hashJson([root, check.name, check.cwd])),
  );
  const assignment = { ...site, changed, only, cache, log: executor.begin(check, purpose) };
  const run = await observe(RUNNERS[check.use], assignment, executor.bench);
  executor.seenAround.clear();
  return withCause(run, site, executor.shell);
}

/** Where a check runs, in the workspace or in a copy at `root`. */
export function siteOf(
  { workspace, env }: Pick<Executor, 'workspace' | 'env'>,
  check: Check,
  root = workspace.root,
): Site {
  return { check, root, workspace: workspace.root, cwd: join(root, check.cwd), env };
}

/** A lab whose logs go to one new folder of the data home. */
export function createExecutor({ workspace, shell, exec, mask, emit }: Session, config: Config): Executor {
  let logs: string | undefined;
  let runs = 0;
  return {
    workspace,
    shell,
    env: checkEnvironment(shell, config.env ?? []),
    bench: { exec, mask, allow: config.allow ?? [], tmp: processScratch(workspace) },
    seenAround: new Map(),
    begin({ name }, purpose) {
      emit({ kind: 'run-started', check: name, purpose });
      logs ??= join(workspace.home.own, 'logs', newRunId());
      return join(logs, `${++runs}-${name.replace(/[^\w@.-]+/g, '_').slice(0, 60)}.${purpose}.log`);
    },
  };
}
