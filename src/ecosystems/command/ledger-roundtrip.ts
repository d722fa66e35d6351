import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { LintFinding } from '../../core/check-result.ts';
import { UsageError } from '../../core/errors.ts';
import { listStepFiles } from '../../repo/own-files.ts';
import { parseStep, printStep } from '../../syntax/step-file/step-file.ts';
import type { Runner } from '../runner.ts';

/** The step files named in `args`, or else all of them, give their own bytes when parsed and written back. */
export const ledgerRoundtrip: Runner = {
  program: () => process.execPath,
  install: () => 'reinstall b3ubot',

  async run({ check, workspace }) {
    const files = check.args.length > 0 ? check.args : listStepFiles(workspace);
    if (files.length === 0)
      return { exitCode: 0, report: { kind: 'vacuous', reason: 'there is no step file' } };
    const findings = files.flatMap((file): LintFinding[] => {
      const message = roundtripProblem(file, readFileSync(join(workspace, file)));
      return message ? [{ file, rule: 'roundtrip', message }] : [];
    });
    return { exitCode: findings.length > 0 ? 1 : 0, report: { kind: 'findings', findings } };
  },
};

function roundtripProblem(file: string, bytes: Buffer): string | undefined {
  try {
    return bytes.equals(Buffer.from(printStep(parseStep(file, bytes.toString()))))
      ? undefined
      : 'its bytes changed';
  } catch (error) {
    if (error instanceof UsageError) return error.message;
    throw error;
  }
}
