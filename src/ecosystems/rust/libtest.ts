import type { TestResult } from '../../core/check-result.ts';
import { readLines } from '../../os/lines.ts';
import { Transcript } from '../builds.ts';

export interface RustTest {
  /** Absent while its line is not finished: what a test prints past the capture can break into it. */
  status?: TestResult['status'];
  output?: Transcript;
}

/** What one test binary, or one crate's doctests, printed. */
export interface TestProgram {
  /** The binary's path, or for doctests the crate's name. */
  subject: string;
  isDoc: boolean;
  tests: Map<string, RustTest>;
  /** How many tests it said it would run. Absent if it never spoke as the standard harness does. */
  announced?: number;
  /** How many its `test result:` lines account for. */
  concluded: number;
  failed: boolean;
  output: Transcript;
}

const START = /(?: {5}Running (?:unittests )?\S.* \((.{1,1000})\)| {3}Doc-tests (\S+))$/;
const TEST = /test (\S+|.{1,500} \(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\. (.*)/;
const RESULT = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored; (\d+) measured/;

/** Reads the plain output of `cargo test`: its JSON needs a nightly compiler. */
export function readPrograms(output: string): TestProgram[] {
  const programs: TestProgram[] = [];
  let reader: ((line: string) => void) | undefined;
  for (const line of readLines(output)) {
    const [, binary, crate] = (line.includes('   ') && START.exec(line)) || [];
    const subject = binary ?? crate;
    if (subject === undefined) {
      reader?.(line);
      continue;
    }
    const program = {
      subject,
      isDoc: !binary,
      tests: new Map(),
      concluded: 0,
      failed: false,
      output: new Transcript(),
    };
    programs.push(program);
    reader = lineReader(program);
  }
  return programs;
}

function lineReader(program: TestProgram): (line: string) => void {
  let isSummingUp = false;
  let quoted: RustTest | undefined;
  let heading = '';

  function sumUp(line: string): void {
    const title = /^---- (.+) stdout ----$/.exec(line)?.[1];
    const listed = !quoted && heading === 'failures:' && program.tests.get(line.trim());
    if (listed) listed.status = 'failed';
    else if (title === undefined) quoted?.output?.add(`${line}\n`);
    else quoted = program.tests.get(title);
    if (title !== undefined && quoted) quoted.output = new Transcript();
  }

  function follow(line: string): void {
    const announced = /^running (\d+) tests?$/.exec(line)?.[1];
    const [, name, verdict = ''] = (line.includes(' ... ') && TEST.exec(line)) || [];
    if (announced) program.announced = (program.announced ?? 0) + Number(announced);
    if (line.startsWith('error: ') && /^error: (?:doc)?test failed/.test(line)) program.failed = true;
    // The copy frees the block of output that the name was cut from.
    if (name) program.tests.set(structuredClone(name), { status: parseStatus(verdict) });
    else program.output.add(`${line}\n`);
  }

  return (line) => {
    const counts = RESULT.exec(line)?.slice(1);
    if (counts) {
      program.concluded += counts.reduce((sum, amount) => sum + Number(amount), 0);
      isSummingUp = false;
    } else if (line === 'failures:' || line === 'successes:') {
      [isSummingUp, heading, quoted] = [program.announced !== undefined, line, undefined];
    } else if (isSummingUp && !line.startsWith('error: test failed')) {
      sumUp(line);
    } else {
      follow(line);
    }
  };
}

function parseStatus(verdict: string): RustTest['status'] {
  if (verdict === 'ok') return 'passed';
  if (verdict === 'FAILED') return 'failed';
  return /^ignored(?:,|$)/.test(verdict) ? 'skipped' : undefined;
}
