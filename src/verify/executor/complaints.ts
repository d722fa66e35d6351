import type { CheckResult } from '../../core/check-result.ts';
import { reportedTests } from '../../core/check-result.ts';

export const NO_FILE =
  /ENOENT|No such file|Cannot find (?:module|package|name)|Could not (?:find|resolve)|Failed to resolve|No module named|not found|does not exist|not been built|not generated/i;

/** What a failed run says: one text for each failed test, or one for all. */
export function listComplaints(run: CheckResult): string[] {
  if (run.ending === 'unrunnable') return [run.cause];
  if (run.ending !== 'finished' || run.exitCode === 0) return [];
  const failed = reportedTests(run).filter(({ status }) => status === 'failed');
  if (failed.length > 0)
    return failed.map(({ message, details, kind }) => `${message} ${details} ${kind ? run.excerpt : ''}`);
  return run.report.kind === 'findings'
    ? [run.report.findings.map(({ message }) => message).join('\n')]
    : [run.excerpt];
}

/** Whether a run may have missed what the job's earlier builds and generators make. */
export function missesFiles(run: CheckResult): boolean {
  return listComplaints(run).some((text) => NO_FILE.test(text) || run.ending === 'unrunnable');
}
