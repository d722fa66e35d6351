import { join } from 'node:path';
import type { CheckResult, FinishedRun } from '../../core/check-result.ts';
import type { Site } from '../../ecosystems/adapter.ts';
import { missingDependency } from '../../ecosystems/missing-dependency.ts';
import { hashJson } from '../../os/digest.ts';
import { readText } from '../../os/files.ts';
import { asWithheld, passingOn, variablesMissed, withheldNames } from '../executor/environment.ts';
import { listFailures, ranNothing } from './failures.ts';
import { findSuspects, skipReasons } from './suspects.ts';

/**
 * A failed run whose output shows a cause that no edit would mend becomes a run that could not be made.
 * A cause that the change might have brought on is only noted, for the judge to try on the base.
 */
export function withCause(run: CheckResult, site: Site, shell: NodeJS.ProcessEnv): CheckResult {
  if (run.ending !== 'finished') return run;
  const withheld = new Set(withheldNames(shell, site.env));
  const failures = listFailures(run, site.check.name);
  if (failures.length === 0) return withSkipsExplained(run, withheld);
  const said = [
    run.excerpt,
    ...failures.slice(0, 200).flatMap(({ message, details }) => [message, details]),
    ...(ranNothing(run) ? skipReasons(run) : []),
  ].join('\n');
  const fault = missingDependency(said, site);
  if (!fault) return { ...withSourceLines(run, site), suspects: findSuspects(run, site, withheld) };
  const { durationMs, excerpt, log } = run;
  return { ending: 'unrunnable', cause: fault.message, remedy: fault.next, durationMs, excerpt, log };
}

/** Only a note, since a person may well want the tests that need a real key to stay skipped. */
function withSkipsExplained(run: FinishedRun, withheld: ReadonlySet<string>): FinishedRun {
  const names = variablesMissed(skipReasons(run).join('\n'), withheld, { isReason: true });
  if (names.length === 0) return run;
  return {
    ...run,
    note: `tests were skipped for want of ${asWithheld(names)}. To run them, ${passingOn(names)}`,
  };
}

function withSourceLines(run: FinishedRun, { root }: Site): FinishedRun {
  if (run.report.kind !== 'findings') return run;
  const files = new Map<string, string[] | undefined>();
  const findings = run.report.findings.map((finding) => {
    const { file, line } = finding;
    if (!file || !line) return finding;
    if (!files.has(file)) files.set(file, readText(join(root, file))?.split('\n'));
    const text = files.get(file)?.[line - 1]?.trim();
    return { ...finding, source: text && hashJson(text) };
  });
  return { ...run, report: { ...run.report, findings } };
}
