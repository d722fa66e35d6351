import { join, resolve } from 'node:path';
import { isOwnCommand } from '../../core/check.ts';
import {
  type CheckResult,
  type FinishedRun,
  reportedTests,
  type Suspect,
  type TestResult,
} from '../../core/check-result.ts';
import { NotInstalledError } from '../../core/errors.ts';
import { clip } from '../../core/text.ts';
import { ANY_NAMES } from '../../ecosystems/file-names.ts';
import { diagnose, toolsFor } from '../../ecosystems/index.ts';
import type { Site } from '../../ecosystems/runner.ts';
import { hashJson } from '../../os/digest.ts';
import { isWithin, readStats, readText } from '../../os/files.ts';
import { asWithheld, passingOn, variablesMissed, withheldNames } from '../executor/environment.ts';
import { listFailures, ranNothing } from './failures.ts';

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
  const fault = diagnose(said, site);
  if (!fault) return { ...withSourceLines(run, site), suspects: findSuspects(run, site, withheld) };
  const { durationMs, excerpt, log } = run;
  return {
    ending: 'unrunnable',
    cause: fault.message,
    remedy: fault.next,
    notInstalled: fault instanceof NotInstalledError || undefined,
    durationMs,
    excerpt,
    log,
  };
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

type SuspectedCause = Omit<Suspect, 'ids'>;

const REINSTALL = 'see that the check runs in your own shell: reinstall its tools, or correct their settings';

/** As operating systems, runtimes and package managers put it. */
const MACHINE_TROUBLE: readonly (readonly [Suspect['kind'], sign: RegExp, remedy: string])[] = [
  [
    'disk',
    /no space left on device|disk quota exceeded|\b(?:ENOSPC|EDQUOT)\b|or disk is full|read-only file system/i,
    'free some disk space, then run this again',
  ],
  [
    'memory',
    /cannot allocate memory|out of memory|\bENOMEM\b|\b(?:OutOf)?MemoryError\b|bad_alloc|memory allocation of \d+ bytes failed/i,
    'free some memory, then run this again',
  ],
  [
    'descriptors',
    /too many open files|\bE[MN]FILE\b|(?:spawn|fork)\b.{0,80}(?:EAGAIN|temporarily unavailable)|can't start new thread/i,
    'raise the limit on open files or processes (`ulimit`), then run this again',
  ],
  [
    'port',
    /address already in use|\bEADDRINUSE\b|\bport (?:\d+ )?is already (?:in use|allocated)/i,
    'end the program that holds the port, then run this again',
  ],
  [
    'download',
    /\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|ERR_PNPM_(?:META_)?FETCH\w*|ProxyError|UnknownHostException)\b|could not resolve (?:host|proxy)|failure in name resolution|name or service not known|nodename nor servname|no such host|network is unreachable|certificate.verify.failed|unable to (?:get local issuer|verify the first) certificate|self.signed certificate|signed by unknown authority|(?:failed to|could not) (?:download|transfer artifact)|error when performing the request|npm (?:ERR!|error) network|curl: \((?:[567]|28|35|56|60)\)/i,
    'see to the network, then run this again. A proxy with a login is passed only by `env:` in b3ubot.yaml',
  ],
  [
    'startup',
    /error while loading shared libraries|GLIBC\w*_[\d.]+' not found|exec format error|bad interpreter|NODE_MODULE_VERSION|cannot find native binding|for another platform|ERR_PNPM_\w*(?:ENGINE|PM_VERSION)|failed to switch pnpm|pyenv: version|no version is set for|JAVA_HOME (?:is|environment)|rustup could not choose/i,
    REINSTALL,
  ],
];

/** A failed comparison, or an error that the test itself injected, only quotes the words. */
const COMPARISON = /\bassert|\bexpect(?:ed\b|\()|\bwant\b|DID NOT RAISE/i;
const STAGED =
  /AssertionError|ERR_ASSERTION|side_effect|monkeypatch\.setattr|mock(?:Rejected|Implementation)|mock\.(?:py|method)/;
/** How runners announce a test, whose name may hold any words. */
const TEST_TITLE = /^\s*(?:(?:not )?ok \d|# Subtest|[✓✔✖✗×●▶]|--- (?:PASS|FAIL)|=== RUN|PASS)/;

/** The causes outside the code that the failures of a run point to. */
function findSuspects(run: FinishedRun, site: Site, withheld: ReadonlySet<string>): Suspect[] {
  if (run.report.kind === 'findings') return [];
  const suspects = new Map<string, Suspect>();
  function note(id: string, lead: SuspectedCause | undefined): void {
    if (!lead) return;
    const suspect = suspects.get(lead.remedy) ?? { ...lead, ids: [] };
    suspects.set(lead.remedy, suspect);
    suspect.ids.push(id);
  }

  const output = linesWithout(TEST_TITLE, run.excerpt);
  const inOutput = machineTrouble(output) ?? missedVariable(variablesMissed(output, withheld));
  const failed = reportedTests(run).filter(({ status }) => status === 'failed');
  for (const test of failed) {
    const hasOwnAccount = test.details && test.kind !== 'unloaded';
    note(test.id, leadInTest(test, withheld) ?? (hasOwnAccount ? undefined : inOutput));
  }
  const reasons = ranNothing(run) ? skipReasons(run).join('\n') : '';
  const inSkips = missedVariable(variablesMissed(reasons, withheld, { isReason: true }));
  note(site.check.name, inOutput ?? inSkips ?? failedStart(run, site));
  return [...suspects.values()];
}

function skipReasons(run: FinishedRun): string[] {
  return reportedTests(run).flatMap(({ status, message }) =>
    status === 'skipped' && message ? message : [],
  );
}

function leadInTest(
  { id, message = '', details = '' }: TestResult,
  withheld: ReadonlySet<string>,
): SuspectedCause | undefined {
  const title = id.split(/::| > /).at(-1) ?? id;
  const said = `${message}\n${details}`;
  // A title of one word may well be part of the error.
  const text = /[ _]/.test(title) && !withheld.has(title) ? said.replaceAll(title, '') : said;
  const onlyQuotes = COMPARISON.test(message) || STAGED.test(details);
  return (onlyQuotes ? undefined : machineTrouble(text)) ?? missedVariable(variablesMissed(text, withheld));
}

function machineTrouble(text: string): SuspectedCause | undefined {
  for (const [kind, sign, remedy] of MACHINE_TROUBLE) {
    const line =
      sign.test(text) && text.split('\n').find((each) => sign.test(each) && !COMPARISON.test(each));
    if (line) return { kind, cause: `trouble that the base has too: ${clip(line.trim(), 200)}`, remedy };
  }
  return undefined;
}

function missedVariable(names: readonly string[]): SuspectedCause | undefined {
  if (names.length === 0) return undefined;
  return {
    kind: 'variable',
    variables: [...names],
    cause: `it failed and names ${asWithheld(names)}`,
    remedy: passingOn(names),
  };
}

/** A known tool that failed before it reported anything, and points at none of the project's code. */
function failedStart({ report, exitCode, excerpt }: FinishedRun, site: Site): SuspectedCause | undefined {
  const { name } = site.check;
  const isKnownChecker =
    !isOwnCommand(site.check) && toolsFor(site.check).some(({ role }) => role === 'checker');
  const isSilentSuite =
    report.kind === 'tests' && report.problem && report.tests.length === 0 && !site.check.report;
  if (exitCode === 0) return undefined;
  // A package manager first prints the script that it runs.
  const output = linesWithout(/^[>$] |^\s*$/, excerpt);
  const neverStarted = isSilentSuite ? !namesOwnCode(output, site) : report.kind === 'exit' && isKnownChecker;
  if (!neverStarted) return undefined;
  const lines = output.split('\n');
  const why = lines.find((line) => /error\b.*\w|cannot |failed /i.test(line)) ?? lines.at(-1) ?? '';
  const cause = `${name} cannot start, on the base either: ${clip(why.trim() || `exited with ${exitCode}`, 200)}`;
  return { kind: 'startup', cause, remedy: REINSTALL };
}

function namesOwnCode(output: string, { root, cwd }: Site): boolean {
  return (output.match(/[\w@./-]+/g) ?? [])
    .filter((word) => word.length < 250 && (ANY_NAMES.isCode(word) || /\.(?:vue|svelte)$/.test(word)))
    .filter((word) => !/node_modules|site-packages/.test(word))
    .flatMap((word) => [resolve(root, word), resolve(cwd, word)])
    .some((path) => isWithin(root, path) && readStats(path));
}

function linesWithout(unwanted: RegExp, text: string): string {
  return text
    .split('\n')
    .filter((line) => !unwanted.test(line))
    .join('\n');
}
