import { join } from 'node:path';
import * as z from 'zod/mini';
import { readReport } from '../command/junit.ts';
import { staticRun } from '../findings.ts';
import { parseJson } from '../parse.ts';
import { listChangedFiles } from '../paths.ts';
import type { Runner } from '../runner.ts';
import { findInterpreter, PYTHON_ASSETS } from './environment.ts';
import { INSTALL_PYTHON } from './install.ts';

const errorsSchema = z.array(
  z.object({ file: z.string(), line: z.number(), rule: z.string(), message: z.string() }),
);

const MODULE = /\.py$/;

export const pyCompile: Runner = {
  program: findInterpreter,
  install: () => INSTALL_PYTHON,
  checksChanged: MODULE,

  async run(job) {
    const files = listChangedFiles(job, MODULE);
    if (files.length === 0)
      return { exitCode: 0, report: { kind: 'vacuous', reason: 'no Python file changed' } };

    const argv = [findInterpreter(job), '-ISB', join(PYTHON_ASSETS, 'b3ubot_compile.py')];
    const exit = await job.exec(argv, { cwd: job.root, input: JSON.stringify(files), splitStdout: true });
    return staticRun(exit, parseJson(readReport(exit.output), errorsSchema));
  },
};
