import { join } from 'node:path';
import * as z from 'zod/mini';
import { isWithin, readStats } from '../../os/files.ts';
import type { Adapter } from '../adapter.ts';
import { interpreterOf, PYTHON_ASSETS } from './environment.ts';
import { INSTALL_PYTHON } from './install.ts';
import { parseOutput, staticRun } from './tool.ts';

const errorsSchema = z.array(
  z.object({ file: z.string(), line: z.number(), rule: z.string(), message: z.string() }),
);

export const pyCompile: Adapter = {
  program: interpreterOf,
  install: () => INSTALL_PYTHON,

  async run(job) {
    const files = job.changed.filter((file) => {
      const path = join(job.root, file);
      return file.endsWith('.py') && isWithin(job.cwd, path) && readStats(path)?.isFile();
    });
    if (files.length === 0)
      return { exitCode: 0, report: { kind: 'vacuous', reason: 'no Python file changed' } };

    const argv = [interpreterOf(job), '-ISB', join(PYTHON_ASSETS, 'b3ubot_compile.py')];
    const exit = await job.exec(argv, { cwd: job.root, input: JSON.stringify(files), splitStdout: true });
    return staticRun(exit, parseOutput(exit, errorsSchema));
  },
};
