import { EnvironmentError } from '../../core/errors.ts';
import { listFolder } from '../../os/files.ts';
import type { Adapter } from '../adapter.ts';
import { parseManifest } from './manifest.ts';
import { requireInstalled, requireNodeModules } from './missing.ts';
import { plantProbe } from './probe.ts';
import { manifestAt } from './project.ts';
import { installManager, managerProgram, runScript } from './run-script.ts';
import { conclude, runProbedScript } from './suite.ts';
import { hasTestScript, hiddenRunners, runnersIn } from './test-script.ts';

/** Makes tape refuse a `.only`, which would erase every other test from its report. */
const NO_ONLY = { NODE_TAPE_NO_ONLY_TEST: 'true' };

export const npmTest: Adapter = {
  detect(folder) {
    const manifest = parseManifest(folder.read('package.json'));
    return hasTestScript(manifest) && runnersIn(manifest, 'test').length === 0;
  },
  program: managerProgram,
  install: installManager,
  preflight: requireNodeModules,
  async run(job) {
    const manifest = manifestAt(job.cwd);
    if (manifest.scripts.test === undefined) {
      throw new EnvironmentError(
        'there is no package.json with a `test` script',
        'add one, or name another check',
      );
    }
    if (!hasTestScript(manifest)) {
      return {
        exitCode: 1,
        report: { kind: 'tests', tests: [], problem: 'the `test` script runs no tests' },
      };
    }
    if (runnersIn(manifest, 'test').length > 0) return runProbedScript(job, 'test');

    const hidden = hiddenRunners(manifest);
    const probe = hidden.length > 0 ? plantProbe(job, hidden, {}) : undefined;
    const exit = await runScript(job, 'test', job.check.args, { ...NO_ONLY, ...probe?.env });
    if (probe && listFolder(probe.results).length > 0)
      return conclude(job, hidden.slice(0, 1), probe, exit, { hasLaterSteps: true });

    requireInstalled(job, exit);
    const { readTap } = await import('./tap.ts');
    return { exitCode: exit.code, report: readTap(exit.output, job) };
  },
};
