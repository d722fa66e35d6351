import { join } from 'node:path';
import type { Check } from '../model/check.ts';
import type { Observation, TestResult } from '../model/observation.ts';
import { Fault } from '../model/problem.ts';
import { digestOf } from '../system/digest.ts';
import { makeFolder } from '../system/files.ts';
import type { Environment } from '../system/process.ts';
import { scratchArea } from '../workspace/scratch/area.ts';
import { type CheckCopy, withCheckCopy } from '../workspace/scratch/for-checks.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { withCause } from './causes.ts';
import { checkEnvironment } from './environment.ts';
import type { KeptRun } from './judge/facts.ts';
import { type Bench, observe } from './observe.ts';
import { layOverlay, requiringHeldOut } from './oracle.ts';
import { ADAPTERS } from './registry.ts';
import { siteOf } from './site.ts';

export type Purpose = 'run' | 'rerun' | 'base' | 'replay' | 'control' | 'proof';

/** Where checks are run: in the workspace, or in a copy of any tree. */
export interface Lab {
  workspace: Workspace;
  bench: Bench;
  shell: NodeJS.ProcessEnv;
  env: Environment;
  /** What was found installed around each folder. Any run may install more, so each run empties this. */
  seenAround: Map<string, string>;
  /** Announces a run, and names the file for its output. */
  begin(check: Check, purpose: Purpose): string;
}

export interface Experiment {
  check: Check;
  purpose: Purpose;
  /** The files that differ between the base and the working tree. */
  changed: readonly string[];
  only?: readonly TestResult[];
}

export function runInWorkspace(lab: Lab, experiment: Experiment): Promise<Observation> {
  return runAt(lab, lab.workspace.root, experiment);
}

/** `staysBehind` names ignored files that the copy is not to get. */
export function runInCopy(
  lab: Lab,
  tree: string,
  experiment: Experiment,
  staysBehind: (path: string) => boolean = () => false,
): Promise<KeptRun> {
  const { overlay } = experiment.check;
  async function runIn(copy: CheckCopy): Promise<KeptRun> {
    try {
      const heldOut = overlay === undefined ? undefined : layOverlay(lab.workspace.root, overlay, copy.root);
      const run = await runAt({ ...lab, env: copy.env }, copy.root, experiment);
      const isWhole = heldOut && !experiment.only;
      return {
        run: isWhole ? requiringHeldOut(run, heldOut) : run,
        isFaithful: copy.isFaithful(experiment.changed),
      };
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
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

  const toolchain = checkEnvironment(lab.env, []);
  const project = Object.fromEntries(
    Object.entries(lab.env).filter(([name, value]) => toolchain[name] !== value),
  );
  return withCheckCopy(lab.workspace, tree, staysBehind, runIn, { toolchain, project });
}

async function runAt(
  lab: Lab,
  root: string,
  { check, purpose, changed, only }: Experiment,
): Promise<Observation> {
  const site = siteOf(lab, check, root);
  const cache = makeFolder(
    join(scratchArea(lab.workspace), 'caches', digestOf([root, check.name, check.cwd])),
  );
  const assignment = { ...site, changed, only, cache, log: lab.begin(check, purpose) };
  const run = await observe(ADAPTERS[check.use], assignment, lab.bench);
  lab.seenAround.clear();
  return withCause(run, site, lab.shell);
}
