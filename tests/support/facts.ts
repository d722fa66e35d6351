import { defineCheck } from '../../src/core/check.ts';

const STATUS = { '+': 'passed', '-': 'failed', '~': 'skipped' };

/** `+a -b ~x/c` is a test that passed, one that failed, and one in the file `x` that was skipped. */
function testsIn(words) {
  return words
    .split(' ')
    .filter(Boolean)
    .map((word) => {
      const [name, file] = word.slice(1).split('/').reverse();
      return { id: file ? `${file}::${name}` : name, status: STATUS[word[0]], file };
    });
}

export function finished(report, exitCode, more = {}) {
  return { ending: 'finished', exitCode, report, durationMs: 10, excerpt: '', ...more };
}

export function suite(words, { exitCode = words.includes('-') ? 1 : 0, ...report } = {}) {
  return finished({ kind: 'tests', tests: testsIn(words), ...report }, exitCode);
}

export function exited(exitCode, excerpt = '') {
  return finished({ kind: 'exit' }, exitCode, { excerpt });
}

export function linted(...findings) {
  const whole = findings.map((finding) => ({ file: 'a', rule: 'R', message: 'bad', ...finding }));
  return finished({ kind: 'findings', findings: whole }, findings.length > 0 ? 1 : 0);
}

export const TIMED_OUT = { ending: 'timeout', durationMs: 10_000, excerpt: '' };
export const UNRUNNABLE = { ending: 'unrunnable', cause: 'why', remedy: 'how', durationMs: 0, excerpt: '' };

export function caseOf({ tier = 'T1', ...policy } = {}) {
  const check = defineCheck({ name: 'gate', tier, use: 'command', timeout: 10 });
  const usual = {
    tests: 'target',
    findings: 'target',
    flaky: [],
    accepts: () => false,
    runsTestsAlone: true,
  };
  return { check, ...usual, ...policy };
}
