import { describe, expect, test } from 'vitest';
import { judge } from '../../../src/verify/verdict/judge.ts';
import { caseOf, exited, finished, linted, suite, TIMED_OUT, UNRUNNABLE } from '../../support/facts.ts';

/** The verdict with what it found, then the facts that it asked for. A run that is not given repeats the first. */
function ruling(world, policy) {
  const { run, base = run, isFaithful = true } = world;
  const known = {
    alone: run,
    again: run,
    guard: { weakenings: [], notes: [] },
    ...world,
    base: { run: base, isFaithful },
    baseNow: { run: base, isFaithful },
  };
  const facts = { run };
  for (let answer = judge(facts, caseOf(policy)); ; answer = judge(facts, caseOf(policy))) {
    if (typeof answer !== 'string') return [describeRuling(answer), Object.keys(facts).slice(1).join(' ')];
    expect(facts).not.toHaveProperty(answer);
    facts[answer] = known[answer];
  }
}

function describeRuling({ verdict, found = {}, hang }) {
  const lists = ['owed', 'inherited', 'waived', 'flaky', 'weakenings', 'accepted'].flatMap((name) =>
    found[name]?.length ? `${name}=${found[name].map(({ id, line }) => line ?? id)}` : [],
  );
  return [verdict, ...lists, ...(hang ? ['hang'] : [])].join(' ');
}

function table(rows) {
  test.each(rows)('%s', (_, world, policy, ...expected) => expect(ruling(world, policy)).toEqual(expected));
}

const [GREEN, RED] = [suite('+a +b'), suite('+a -b')];
const [REPORT, ALLOW] = [{ tests: 'inherited' }, { tests: 'waived' }];

describe('a run that did not finish', () => {
  const took = (durationMs) => ({ ...GREEN, durationMs });
  table([
    ['it could not start', { run: UNRUNNABLE }, {}, 'error', ''],
    ['its rerun could not', { run: RED, alone: UNRUNNABLE }, {}, 'error', 'alone'],
    ['its second run could not', { run: exited(1), again: UNRUNNABLE }, {}, 'error', 'again'],
    ['the base took under half the limit', { run: TIMED_OUT, base: took(4999) }, {}, 'fail hang', 'base'],
    ['the base took half', { run: TIMED_OUT, base: took(5000) }, {}, 'timeout', 'base'],
    ['the base could not start', { run: TIMED_OUT, base: UNRUNNABLE }, {}, 'timeout', 'base'],
  ]);
});

describe('what counts as red', () => {
  table([
    ['nothing', { run: suite('+a ~b') }, {}, 'pass', 'guard'],
    ['exit 0 with no report', { run: exited(0) }, {}, 'pass', 'guard'],
    ['nothing to check', { run: finished({ kind: 'vacuous', reason: '' }, 0) }, {}, 'pass', 'guard'],
    ['no findings', { run: linted() }, { tier: 'T0' }, 'pass', 'guard'],
    ['a failure behind exit 0', { run: suite('+a -b', { exitCode: 0 }) }, {}, 'fail owed=b', 'alone'],
    ['exit 1 with no failure', { run: suite('+a', { exitCode: 1 }) }, ALLOW, 'fail owed=gate', 'again base'],
    ['a report cut short', { run: suite('+a', { problem: 'cut' }) }, {}, 'fail owed=gate', 'again'],
    ['a report that is missing', { run: suite('', { problem: 'cut' }) }, {}, 'fail owed=gate', 'again'],
    ['no tests', { run: suite('') }, {}, 'fail owed=gate', ''],
    ['only skipped tests', { run: suite('~a') }, {}, 'fail owed=gate', ''],
    ['a finding, which is not rerun', { run: linted({ line: 1 }) }, { tier: 'T0' }, 'fail owed=1', ''],
  ]);
});

describe('reruns', () => {
  const settles = { run: RED, alone: GREEN, again: GREEN };
  const all = 'alone again guard';
  const cut = (words) => suite(words, { bailed: true });
  table([
    ['it passes alone and with the others', settles, {}, 'flaky flaky=b', all],
    [
      'it passes alone only',
      { run: RED, alone: GREEN, base: GREEN },
      {},
      'fail owed=b',
      'alone again baseNow',
    ],
    [
      'it passes alone, and fails on the base',
      { run: RED, alone: GREEN },
      {},
      'inherited inherited=b',
      'alone again baseNow guard',
    ],
    [
      'it passes alone, and there is no change',
      { run: RED, alone: GREEN },
      { isBase: true },
      'fail owed=b',
      'alone again baseNow',
    ],
    ['it is skipped alone', { run: RED, alone: suite('+a ~b') }, {}, 'fail owed=b', 'alone'],
    ['it hangs alone', { run: RED, alone: TIMED_OUT }, {}, 'fail owed=b', 'alone'],
    ['the second run hangs', { ...settles, again: TIMED_OUT }, {}, 'fail owed=b', 'alone again'],
    [
      'it is gone from the second run',
      { ...settles, again: suite('+a'), base: GREEN },
      {},
      'fail owed=b',
      'alone again baseNow',
    ],
    ['the runner cannot run it alone', settles, { runsTestsAlone: false }, 'flaky flaky=b', 'again guard'],
    [
      'one of two is steady',
      { run: suite('-a -b'), alone: RED, again: RED },
      {},
      'fail owed=b flaky=a',
      'alone again',
    ],
    ['another fails in its place', { ...settles, again: suite('-a +b') }, {}, 'flaky flaky=b,a', all],
    [
      'one fails that was not reached before',
      { ...settles, again: suite('+b -c') },
      {},
      'fail owed=c flaky=b',
      'alone again',
    ],
    ['an exit code settles', { run: exited(1), again: exited(0) }, {}, 'flaky flaky=gate', 'again guard'],
    ['an exit code stays', { run: exited(1) }, {}, 'fail owed=gate', 'again'],
    ['a defect beside a failure', { run: suite('-b', { problem: 'cut' }) }, {}, 'fail owed=b,gate', 'again'],
    ['it is listed', settles, { flaky: ['x', 'b'] }, 'pass flaky=b', all],
    [
      'its cases are listed',
      { run: suite('-b[1]'), alone: suite('+b[1]'), again: suite('+b[1]') },
      { flaky: ['b'] },
      'pass flaky=b[1]',
      all,
    ],
    [
      'a name like it is listed',
      { run: suite('-bc'), alone: suite('+bc'), again: suite('+bc') },
      { flaky: ['b'] },
      'flaky flaky=bc',
      all,
    ],
    ['one of two is listed', { ...settles, run: suite('-a -b') }, { flaky: ['b'] }, 'flaky flaky=a,b', all],
    ['it is listed, and stays red', { run: RED }, { flaky: ['b'] }, 'fail owed=b', 'alone'],
    [
      'only the second run is whole',
      { ...settles, run: cut('+a -b') },
      { flaky: ['b'] },
      'pass flaky=b',
      all,
    ],
    [
      'only the first run is whole',
      { ...settles, again: cut('+b -a') },
      { flaky: ['a', 'b'] },
      'pass flaky=b,a',
      all,
    ],
    [
      'neither run is whole',
      { ...settles, run: cut('+a -b'), again: cut('+b -a') },
      { flaky: ['a', 'b'] },
      'flaky flaky=b,a',
      all,
    ],
  ]);
});

describe('what was red on the base', () => {
  const all = 'alone base guard';
  const script = (base) => ({ run: exited(1, 'no: 1.5 s'), base });
  table([
    ['a target', { run: RED }, { findings: 'waived' }, 'fail owed=b', 'alone'],
    ['reported', { run: RED }, REPORT, 'inherited inherited=b', all],
    ['waived', { run: RED }, ALLOW, 'pass waived=b', all],
    ['nothing is red now', { run: GREEN }, REPORT, 'pass', 'guard'],
    [
      'a new failure beside it',
      { run: suite('-a -b'), base: RED },
      ALLOW,
      'fail owed=a waived=b',
      'alone base',
    ],
    [
      'the base may have run other source',
      { run: RED, isFaithful: false },
      ALLOW,
      'fail owed=b',
      'alone base',
    ],
    ['the base did not finish', { run: RED, base: TIMED_OUT }, ALLOW, 'fail owed=b', 'alone base'],
    ['the runner stopped at it', { run: suite('-b', { bailed: true }) }, ALLOW, 'inherited inherited=b', all],
    [
      'it cuts the run short, as on the base',
      { run: suite('-b', { problem: 'cut' }) },
      ALLOW,
      'inherited inherited=b,gate',
      'again base guard',
    ],
    [
      'the run is cut short in another way',
      { run: suite('-b', { problem: 'cut' }), base: suite('-b', { problem: 'stopped' }) },
      REPORT,
      'fail owed=gate inherited=b',
      'again base',
    ],
    [
      'a new failure cuts the run short too',
      { run: suite('-a -b', { problem: 'cut' }), base: suite('-b', { problem: 'cut' }) },
      REPORT,
      'fail owed=a,gate inherited=b',
      'again base',
    ],
    ['a script says the same', script(exited(1, 'no: 2.5 s')), ALLOW, 'pass waived=gate', 'again base guard'],
    [
      'a script says otherwise',
      script(exited(1, 'other')),
      ALLOW,
      'inherited inherited=gate',
      'again base guard',
    ],
    [
      'a script exits otherwise',
      script(exited(2, 'no: 1.5 s')),
      ALLOW,
      'inherited inherited=gate',
      'again base guard',
    ],
  ]);
});

describe('findings of the base', () => {
  const lint = { tier: 'T0', findings: 'inherited' };
  const against = (old, ...now) => ({ run: linted(...now), base: linted(old) });
  const old = ['inherited inherited=9', 'base guard'];
  table([
    [
      'its line moved',
      against({ line: 1, message: 'see line 2' }, { line: 9, message: 'see line 10' }),
      lint,
      ...old,
    ],
    ['its line was edited', against({ source: 'x' }, { line: 9, source: 'y' }), lint, ...old],
    ['its file moved', against({ source: 'x' }, { line: 9, file: 'b', source: 'x' }), lint, ...old],
    ['one like it in another file', against({}, { line: 9, file: 'b' }), lint, 'fail owed=9', 'base'],
    ['another rule', against({}, { line: 9, rule: 'S' }), lint, 'fail owed=9', 'base'],
    [
      'a second of its kind',
      against({ source: 'x' }, { line: 1, source: 'y' }, { line: 9, source: 'x' }),
      lint,
      'fail owed=1 inherited=9',
      'base',
    ],
    [
      'a copy of it',
      against({ source: 'x' }, { line: 1, source: 'x' }, { line: 9, source: 'x' }),
      lint,
      'fail owed=9 inherited=1',
      'base',
    ],
  ]);
});

test('each red is named and explained', () => {
  const reds = (run) =>
    judge({ run }, caseOf({ tier: 'T0' })).found.owed.map(({ id, message }) => `${id}: ${message}`);
  const explained = finished({ kind: 'tests', tests: [{ id: 'a', status: 'failed', message: 'not 2' }] }, 1);
  expect(
    [suite(''), suite('~a'), suite('-a'), explained, linted({}, { file: undefined })].flatMap(reds),
  ).toEqual([
    'gate: no tests ran',
    'gate: no tests ran: all were skipped (1 test)',
    'a: failed',
    'a: not 2',
    'a: R: bad',
    'R: bad',
  ]);
});

test.each([{}, { bailed: true }])(
  'of two runs that are as whole as each other, the later is reported',
  (how) => {
    const again = suite('+a +b', how);
    expect(
      judge({ run: suite('+a -b', how), alone: again, again, guard: { weakenings: [] } }, caseOf()).found.run,
    ).toBe(again);
  },
);

describe('the guard', () => {
  const guard = { weakenings: [{ id: 'x' }, { id: 'y' }], notes: [] };
  const flakes = { run: suite('-a -b'), alone: RED, again: RED, base: RED };
  table([
    ['it could not look', { run: GREEN, guard: { cause: 'why', remedy: 'how' } }, {}, 'error', 'guard'],
    [
      'one loss is accepted',
      { run: GREEN, guard },
      { accepts: ({ id }) => id === 'x' },
      'weakened weakenings=y accepted=x',
      'guard',
    ],
    ['both are', { run: GREEN, guard }, { accepts: () => true }, 'pass accepted=x,y', 'guard'],
    [
      'a loss outranks the rest',
      { ...flakes, guard },
      REPORT,
      'weakened inherited=b flaky=a weakenings=x,y',
      'alone again base guard',
    ],
    ['inherited outranks flaky', flakes, REPORT, 'inherited inherited=b flaky=a', 'alone again base guard'],
  ]);
});
