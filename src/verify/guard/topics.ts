import type { Check } from '../../core/check.ts';

const SUITES = ['python', 'javascript', 'go', 'rust', 'cmake', 'other_suite'] as const;
const CHECKERS = ['tsc', 'eslint', 'biome', 'ruff', 'mypy', 'other_checker'] as const;

/** A family of test runners, or a static checker: each has a test side of its own. */
export type Topic = (typeof SUITES)[number] | (typeof CHECKERS)[number];
export type Topics = ReadonlySet<Topic>;

/** A check that is not here may read anything, as a command of the user's own may. */
const KNOWN_TOPICS: Partial<Record<Check['use'], readonly Topic[]>> = {
  py_compile: [],
  node_check: [],
  ledger_roundtrip: [],
  tsc: ['tsc'],
  eslint: ['eslint'],
  biome: ['biome'],
  ruff: ['ruff'],
  mypy: ['mypy'],
  pytest: ['python'],
  unittest: ['python'],
  vitest: ['javascript'],
  jest: ['javascript'],
  node_test: ['javascript'],
  mocha: ['javascript'],
  npm_test: ['javascript'],
  go_test: ['go'],
  cargo_test: ['rust'],
  ctest: ['cmake'],
};

const CHECKER_PROGRAMS: Record<string, Topic> = {
  tsc: 'tsc',
  eslint: 'eslint',
  biome: 'biome',
  xo: 'other_checker',
  standard: 'other_checker',
  prettier: 'other_checker',
};

/** What can matter to a check. */
export function topicsOf(check: Check, scriptWords: readonly string[]): Topics {
  const known = KNOWN_TOPICS[check.use];
  if (!known) return new Set(check.tier === 'T0' ? CHECKERS : [...SUITES, ...CHECKERS]);
  const checkers = check.use === 'npm_test' ? scriptWords : [];
  const called = Object.entries(CHECKER_PROGRAMS).filter(([program]) => checkers.includes(program));
  return new Set([...known, ...called.map(([, topic]) => topic)]);
}

export function isOwnCommand({ use }: Check): boolean {
  return use === 'command' || use === 'script';
}

export function runsTests(topics: Topics): boolean {
  return SUITES.some((suite) => topics.has(suite));
}

export type ByTopic<T> = Partial<Record<Topic, readonly T[]>>;

/** The rows of a table that these topics select. */
export function rowsFor<T>(table: ByTopic<T>, topics: Topics): T[] {
  return [...topics].flatMap((topic) => table[topic] ?? []);
}
