import { mkdtempSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { CheckResult, Report, TestResult } from '../../core/check-result.ts';
import { EnvironmentError, NotInstalledError } from '../../core/errors.ts';
import { Excerpt, findStatedTotal } from '../../core/excerpt.ts';
import { sizeText } from '../../core/limits.ts';
import { clip, firstLine } from '../../core/text.ts';
import { completeArguments } from '../../ecosystems/ci/arguments.ts';
import { isTestFile } from '../../ecosystems/file-names.ts';
import { rebuild } from '../../ecosystems/index.ts';
import type { CommandOptions, Exit, Job, Runner, RunnerResult, Site } from '../../ecosystems/runner.ts';
import { inNewFolder, makeFolder, readStats, remove, withOpenFile } from '../../os/files.ts';
import { readBlocks } from '../../os/lines.ts';
import { stopwatch } from '../../os/time.ts';
import { requireAllowed } from './allowlist.ts';
import type { Executor } from './executor.ts';

export interface CheckRun extends Site, Pick<Job, 'changed' | 'only' | 'listsRest' | 'parts' | 'cache'> {
  /** Called before the first command. It names the file for the masked output. */
  begin(): string;
}

class OutOfTime extends Error {}
class Killed extends EnvironmentError {}

const NO_FILES: RunnerResult = { exitCode: 0, report: { kind: 'vacuous', reason: 'no file is of its kind' } };
const LONGEST_DETAILS = 4000;
/** How much of each end of a run's output is stored. */
const LOG_END_BYTES = 2 * 1024 * 1024;

/** Runs one check once, and says what happened. */
export async function runCheck(
  adapter: Runner,
  request: CheckRun,
  executor: Pick<Executor, 'exec' | 'allow' | 'mask' | 'tmp'>,
): Promise<CheckResult> {
  const tmp = mkdtempSync(join(makeFolder(executor.tmp), 'job-'));
  const outputs: string[] = [];
  const elapsed = stopwatch();
  let log: string | undefined;
  let commands = 0;

  async function exec(argv: readonly string[], options: CommandOptions = {}): Promise<Exit> {
    const { cwd = request.cwd, input, through } = options;
    requireAllowed(argv, cwd, request, executor.allow);
    log ??= request.begin();
    const output = join(tmp, `output-${commands++}`);
    const stdout = options.splitStdout ? `${output}-stdout` : undefined;
    if (!options.quiet) outputs.push(...(stdout ? [stdout, output] : [output]));
    const env = { ...request.env, ...options.env };
    const timeoutMs = request.check.timeout * 1000 - elapsed();
    const ending = await executor.exec({ argv, cwd, env, timeoutMs, output, stdout, input, through });
    if (ending.kind === 'exited') return { code: ending.code, output: stdout ?? output };
    if (ending.kind === 'timeout') throw new OutOfTime();
    if (ending.kind === 'unstarted') throw new EnvironmentError(ending.reason, adapter.install(request));
    return { code: crashCode(ending.signal, argv), output: stdout ?? output };
  }

  function record(): Pick<CheckResult, 'durationMs' | 'excerpt' | 'log'> {
    const durationMs = elapsed();
    const written = outputs.filter((output) => readStats(output));
    if (!log || written.length === 0) return { durationMs, excerpt: '' };
    return { durationMs, log, excerpt: keepLog(written, log, executor) };
  }

  try {
    if (!readStats(request.cwd)) {
      throw new EnvironmentError(
        `the folder ${request.check.cwd} does not exist`,
        'correct `cwd:` in b3ubot.yaml',
      );
    }
    const given = { ...request, tmp: makeFolder(join(tmp, 'adapter')), exec, isTestFile };
    const job = given.check.ci ? await completeArguments(given) : given;
    const run = job ? ((await rebuild(job)) ?? (await adapter.run(job))) : NO_FILES;
    const facts = record();
    const report =
      run.report.kind === 'exit' && request.check.tier !== 'T0'
        ? { ...run.report, total: findStatedTotal(facts.excerpt) }
        : tidy(run.report, (text) => executor.mask(fromRoot(text, request)));
    const excerpt = isUneventful(run) ? '' : fromRoot(facts.excerpt, request);
    return { ending: 'finished', exitCode: run.exitCode, report, ...facts, excerpt };
  } catch (error) {
    if (error instanceof OutOfTime) return { ending: 'timeout', ...record() };
    if (!(error instanceof EnvironmentError)) throw error;
    return {
      ending: 'unrunnable',
      cause: executor.mask(error.message),
      remedy: error.next,
      killed: error instanceof Killed || undefined,
      notInstalled: error instanceof NotInstalledError || undefined,
      ...record(),
    };
  } finally {
    remove(tmp);
  }
}

/** The signals that a program brings on itself. They are its failure; any other came from outside. */
const CRASHES: Record<string, number> = {
  SIGILL: 4,
  SIGTRAP: 5,
  SIGABRT: 6,
  SIGBUS: 7,
  SIGFPE: 8,
  SIGSEGV: 11,
};

function crashCode(signal: string, argv: readonly string[]): number {
  const number = CRASHES[signal];
  if (number !== undefined) return 128 + number;
  const Kind = signal === 'SIGKILL' ? Killed : EnvironmentError;
  throw new Kind(`${argv[0]} was killed by ${signal}`, 'see whether memory ran out, then run this again');
}

/** Stores the head and the tail of the output. The excerpt is picked from all of it. */
function keepLog(outputs: readonly string[], log: string, executor: Pick<Executor, 'mask'>): string {
  const excerpt = new Excerpt();
  const tail: Buffer[] = [];
  const bytes = { head: 0, cut: 0, tail: 0 };
  withOpenFile(inNewFolder(log), 'w', (fd) => {
    for (const output of outputs) {
      for (const block of readBlocks(output)) {
        const masked = executor.mask(block);
        excerpt.add(masked);
        const piece = Buffer.from(masked);
        if (bytes.head < LOG_END_BYTES) {
          writeFileSync(fd, piece);
          bytes.head += piece.length;
          continue;
        }
        tail.push(piece);
        bytes.tail += piece.length;
        while (bytes.tail > LOG_END_BYTES) {
          const dropped = tail.shift()?.length ?? 0;
          bytes.tail -= dropped;
          bytes.cut += dropped;
        }
      }
    }
    if (bytes.cut > 0) writeFileSync(fd, `\n[b3ubot cut ${sizeText(bytes.cut)} of output here]\n\n`);
    for (const piece of tail) writeFileSync(fd, piece);
  });
  return excerpt.toString();
}

function isUneventful({ exitCode, report }: RunnerResult): boolean {
  if (exitCode !== 0) return false;
  return (
    report.kind !== 'tests' || (!report.problem && report.tests.some((test) => test.status === 'passed'))
  );
}

/** Paths are given from the root, so that a copy's results compare with the workspace's. */
function fromRoot(text: string, { root }: Site): string {
  return text.replaceAll(`file://${root}/`, '').replaceAll(`${root}/`, '').replaceAll(root, '.');
}

function tidy(report: Report, clean: (text: string) => string): Report {
  const plain = (text: string): string => clean(stripVTControlCharacters(text));
  if (report.kind === 'findings') {
    const findings = report.findings.map((found) => ({ ...found, message: firstLine(plain(found.message)) }));
    return { ...report, findings };
  }
  if (report.kind !== 'tests') return report;

  const uses = new Map<string, number>();
  const tests = report.tests.map((test): TestResult => {
    const id = clean(test.id);
    const use = (uses.get(id) ?? 0) + 1;
    uses.set(id, use);
    return {
      ...test,
      id: use === 1 ? id : `${id} (${use})`,
      name: use === 1 ? test.name && clean(test.name) : clean(test.name ?? test.id),
      message: test.message && firstLine(plain(test.message)),
      details: test.details && clip(plain(test.details), LONGEST_DETAILS),
    };
  });
  return { ...report, tests, problem: report.problem && plain(report.problem) };
}
