import fc from 'fast-check';
import { expect, test } from 'vitest';
import { judge } from '../../../src/verify/verdict/judge.ts';
import { caseOf, exited, linted, suite, TIMED_OUT, UNRUNNABLE } from '../../support/facts.ts';

const NAMES = ['a', 'b', 'c'];

const mostly = (usual, ...others) =>
  fc.oneof({ arbitrary: usual, weight: 6 }, ...others.map((value) => fc.constant(value)));
const rarely = (value) => mostly(fc.constant(undefined), value);

const results = fc
  .tuple(...NAMES.map((name) => mostly(fc.constantFrom(`+${name}`, `+${name}`, `-${name}`), `~${name}`, '')))
  .map((words) => words.join(' '));
const oddities = fc.record({
  problem: rarely('cut'),
  bailed: rarely(true),
  exitCode: mostly(fc.constant(undefined), 0, 1),
});
const RUNS = {
  tests: fc.tuple(results, oddities).map(([words, more]) => suite(words, more)),
  exit: fc.tuple(fc.nat(2), fc.constantFrom('x', 'y')).map(([code, said]) => exited(code, said)),
  findings: fc.tuple(fc.subarray(NAMES), rarely(2)).map(([rules, code]) => ({
    ...linted(...rules.map((rule) => ({ rule }))),
    ...(code && { exitCode: code }),
  })),
};

const treatment = fc.constantFrom('target', 'inherited', 'waived', 'waived');
const worlds = fc.constantFrom('tests', 'tests', 'tests', 'exit', 'findings').chain((kind) => {
  const run = mostly(mostly(RUNS[kind]), TIMED_OUT, UNRUNNABLE);
  const weakenings = mostly(fc.constant([]), [{ id: 'x' }], [{ id: 'x' }, { id: 'y' }]);
  return fc.record({
    known: fc.record({
      run,
      alone: run,
      again: run,
      base: fc.record({ run, isFaithful: mostly(fc.constant(true), false) }),
      baseNow: fc.record({ run, isFaithful: mostly(fc.constant(true), false) }),
      guard: mostly(
        weakenings.map((some) => ({ weakenings: some, notes: [] })),
        { cause: 'why', remedy: 'how' },
      ),
    }),
    policy: fc.record({
      tier: kind === 'findings' ? fc.constant('T0') : fc.constantFrom('T1', 'T2', 'T3'),
      tests: treatment,
      findings: treatment,
      flaky: fc.subarray([...NAMES, 'gate']),
      runsTestsAlone: fc.boolean(),
    }),
    accepted: fc.subarray(['x', 'y']),
  });
});

/** Written from the table of verdicts, with none of the judge's own helpers. */
function failuresOf({ report, exitCode }) {
  if (report.kind === 'exit') return exitCode === 0 ? [] : ['gate'];
  if (report.kind === 'findings') return report.findings.map(({ rule }) => rule);
  return report.tests.flatMap(({ id, status }) => (status === 'failed' ? id : []));
}

function isWhole(run) {
  if (run?.ending !== 'finished') return false;
  const { kind, problem, bailed, tests } = run.report;
  if (kind === 'tests' && (problem || bailed || tests.every(({ status }) => status === 'skipped')))
    return false;
  return run.exitCode === 0 || failuresOf(run).length > 0;
}

function excuseFor(failure, { run, again, base: kept, baseNow }, policy) {
  const base = baseNow ?? kept;
  const passesIn = (other) =>
    other?.ending === 'finished' &&
    (other.report.tests?.some(({ id, status }) => id === failure && status === 'passed') ??
      other.exitCode === 0);
  if (policy.flaky.includes(failure) && [run, again].some(passesIn)) return 'listed as flaky';
  const wasRed = base?.isFaithful && base.run.ending === 'finished' && failuresOf(base.run).includes(failure);
  return wasRed && policy[policy.tier === 'T0' ? 'findings' : 'tests'] === 'waived' ? 'waived' : undefined;
}

test('no facts give `pass` without a whole run whose every failure a person has excused', () => {
  const seen = new Set();
  const property = fc.property(worlds, ({ known, policy, accepted }) => {
    const matter = caseOf({ ...policy, accepts: ({ id }) => accepted.includes(id) });
    const facts = { run: known.run };
    let ruling = judge(facts, matter);
    for (; typeof ruling === 'string'; ruling = judge(facts, matter)) {
      if (ruling in facts) return false;
      facts[ruling] = known[ruling];
    }
    seen.add(ruling.verdict);
    if (ruling.verdict !== 'pass') return true;

    const runs = [facts.run, facts.again].filter((run) => run?.ending === 'finished');
    const excuses = runs.flatMap(failuresOf).map((failure) => excuseFor(failure, facts, policy));
    for (const excuse of excuses) seen.add(excuse);
    const isGuarded = facts.guard?.weakenings?.every(({ id }) => accepted.includes(id)) === true;
    return facts.run.ending === 'finished' && runs.some(isWhole) && excuses.every(Boolean) && isGuarded;
  });
  fc.assert(property, { seed: 4, numRuns: 10_000 });

  const verdicts = ['error', 'timeout', 'fail', 'weakened', 'inherited', 'flaky', 'pass'];
  expect(seen).toEqual(new Set([...verdicts, 'listed as flaky', 'waived']));
});
