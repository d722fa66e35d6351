import { join } from 'node:path';
import { type FinishedRun, type Observation, testsOf } from '../model/observation.ts';
import { Fault } from '../model/problem.ts';
import { digestOf } from '../system/digest.ts';
import { readText } from '../system/files.ts';
import type { Site } from './adapter.ts';
import { withheldNames } from './environment.ts';
import { ranNothing, redsOf } from './judge/reds.ts';
import { missingDependency } from './missing-dependency.ts';

/** A failed run whose output shows a cause that no edit would mend becomes a run that could not be made. */
export function withCause(run: Observation, site: Site, shell: NodeJS.ProcessEnv): Observation {
  if (run.ending !== 'finished') return run;
  const withheld = new Set(withheldNames(shell, site.env));
  const reds = redsOf(run, site.check.name);
  if (reds.length === 0) return withSkipsExplained(run, withheld);
  const said = [
    run.excerpt,
    ...reds.slice(0, 200).flatMap(({ message, details }) => [message, details]),
    ...(ranNothing(run) ? skipReasons(run) : []),
  ].join('\n');
  const isStatic = run.report.kind === 'findings';
  const fault = missingDependency(said, site) ?? (isStatic ? undefined : withheldVariable(said, withheld));
  if (!fault) return withSourceLines(run, site);
  const { durationMs, excerpt, log } = run;
  return { ending: 'unrunnable', cause: fault.message, remedy: fault.next, durationMs, excerpt, log };
}

const ABSENCE =
  /not set|unset|missing|undefined|not defined|required|must be|KeyError|environ|\benv\b|unbound/i;

/** A plain word such as USER or DEBUG counts only on a line that speaks of something absent. */
function variablesNamed(lines: readonly string[], withheld: ReadonlySet<string>): string[] {
  const named = lines.flatMap((line) =>
    (line.match(/\w+/g) ?? []).filter(
      (word) => withheld.has(word) && (word.includes('_') || ABSENCE.test(line)),
    ),
  );
  return [...new Set(named)];
}

function withheldVariable(said: string, withheld: ReadonlySet<string>): Fault | undefined {
  const names = variablesNamed(said.split('\n'), withheld);
  if (names.length === 0) return undefined;
  return new Fault(`it failed and names ${asWithheld(names)}`, passingOn(names));
}

/** Only a note, since a person may well want the tests that need a real key to stay skipped. */
function withSkipsExplained(run: FinishedRun, withheld: ReadonlySet<string>): FinishedRun {
  const names = variablesNamed(skipReasons(run), withheld);
  if (names.length === 0) return run;
  return {
    ...run,
    note: `tests were skipped for want of ${asWithheld(names)}. To run them, ${passingOn(names)}`,
  };
}

function skipReasons(run: FinishedRun): string[] {
  return testsOf(run).flatMap(({ status, message }) => (status === 'skipped' && message ? message : []));
}

function asWithheld(names: readonly string[]): string {
  return `${names.join(', ')}, which your shell has but ${names.length > 1 ? 'were' : 'was'} withheld from the check`;
}

function passingOn(names: readonly string[]): string {
  return `add \`env: [${names.join(', ')}]\` to b3ubot.yaml`;
}

function withSourceLines(run: FinishedRun, { root }: Site): FinishedRun {
  if (run.report.kind !== 'findings') return run;
  const files = new Map<string, string[] | undefined>();
  const findings = run.report.findings.map((finding) => {
    const { file, line } = finding;
    if (!file || !line) return finding;
    if (!files.has(file)) files.set(file, readText(join(root, file))?.split('\n'));
    const text = files.get(file)?.[line - 1]?.trim();
    return { ...finding, source: text && digestOf(text) };
  });
  return { ...run, report: { ...run.report, findings } };
}
