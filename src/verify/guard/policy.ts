import { type Check, checkHash } from '../../core/check.ts';
import { type Config, configuredChecks, REVIEW_MODES } from '../../core/config/schema.ts';

/** What a tree says about how it is to be judged. */
export interface Rules {
  config: Config;
  /** The config's checks, or else the detected ones. */
  checks: readonly Check[];
}

export interface Loosening {
  id: string;
  message: string;
}

/** The check of `before` that this one took the place of, if that was defined otherwise. */
export function formerCheck(
  check: Check,
  before: readonly Check[],
  after: readonly Check[],
): Check | undefined {
  const isAmong = (one: Check, others: readonly Check[]): boolean =>
    others.some((other) => checkHash(other) === checkHash(one));
  if (check.tier !== 'T1' || isAmong(check, before)) return undefined;
  const gone = before.filter((old) => old.tier === 'T1' && !isAmong(old, after));
  const isNameless = (old: Check): boolean => !after.some(({ name }) => name === old.name);
  return (
    gone.find(({ name }) => name === check.name) ??
    gone.find((old) => isNameless(old) && old.cwd === check.cwd)
  );
}

/** Detection adds these to any project of their language, which never chose them. */
const UNCHOSEN: readonly Check['use'][] = ['py_compile', 'node_check', 'ledger_roundtrip'];

/** Whether a check of a first config runs the tool of one that was detected. */
export type RunsTool = (check: Check, detected: Check) => boolean;

/** The detected check that one of a first config stands for, unless it is there unchanged. A suite comes first. */
export function findDetected(
  check: Check,
  detected: readonly Check[],
  named: readonly Check[],
  runsTool: RunsTool,
): Check | undefined {
  const isAmong = (one: Check, others: readonly Check[]): boolean =>
    others.some((other) => checkHash(other) === checkHash(one));
  if (check.tier === 'T3' || isAmong(check, detected)) return undefined;
  const replaced = detected.filter(
    (old) => !isAmong(old, named) && !UNCHOSEN.includes(old.use) && runsTool(check, old),
  );
  const listsTests = check.use !== 'command' || check.report !== undefined;
  return (
    replaced.find(({ tier }) => tier === 'T1') ??
    replaced[0] ??
    (listsTests ? formerCheck(check, detected, named) : undefined)
  );
}

/** Each way in which the later rules ask for less, and that no replay of tests could show. */
export function looseningsOf(before: Rules, after: Rules, runsTool: RunsTool): Loosening[] {
  const [old, now] = [before.config, after.config];
  const added = (to: readonly string[] = [], from: readonly string[] = []): string[] =>
    to.filter((item) => !from.includes(item));
  const strictness = ({ review = 'off' }: Config): number => REVIEW_MODES.indexOf(review);
  const hookGates = ({ config, checks }: Rules): string[] =>
    config.hook?.gates ?? checks.map(({ name }) => name);
  const isFirst = configuredChecks(old).length === 0 && configuredChecks(now).length > 0;
  // A first config gives the checks names of its own.
  const heirs = after.checks.filter((check) => before.checks.some((found) => runsTool(check, found)));
  const hooked = hookGates(isFirst ? { config: old, checks: heirs } : before);
  const leftTheHook = now.hook?.gates ? added(hooked, hookGates(after)) : [];
  return [
    ...(isFirst ? droppedChecks(before.checks, after.checks, runsTool) : weakerChecks(before, after)),
    ...added(now.flaky, old.flaky).map((test) => ({
      id: `flaky: ${test}`,
      message: 'newly listed as flaky',
    })),
    ...added(old.protect, now.protect).map((glob) => ({
      id: `protect: ${glob}`,
      message: 'no longer protected',
    })),
    // Tests that need a variable are skipped without it, on the base too.
    ...added(old.env, now.env).map((name) => ({ id: `env: ${name}`, message: 'no longer given to checks' })),
    ...leftTheHook.map((gate) => ({ id: `hook.gates: ${gate}`, message: 'no longer run by the Stop hook' })),
    ...(strictness(now) < strictness(old) ? [{ id: 'review', message: `lowered from ${old.review}` }] : []),
  ];
}

/** Where a detected check has an heir, the replay holds that to it. */
function droppedChecks(detected: readonly Check[], named: readonly Check[], runsTool: RunsTool): Loosening[] {
  const hasHeir = (old: Check): boolean =>
    named.some(
      (check) =>
        checkHash(check) === checkHash(old) ||
        (check.tier !== 'T3' && runsTool(check, old)) ||
        findDetected(check, detected, named, runsTool) === old,
    );
  return detected
    .filter((old) => !UNCHOSEN.includes(old.use) && !hasHeir(old))
    .map(({ name }) => ({ id: `check ${name}`, message: 'no longer run' }));
}

function weakerChecks(before: Rules, after: Rules): Loosening[] {
  const wasDetected = configuredChecks(before.config).length === 0;
  return before.checks.flatMap((old) => {
    if (after.checks.some((check) => checkHash(check) === checkHash(old))) return [];
    const heir = after.checks.find((check) => formerCheck(check, before.checks, after.checks) === old);
    // The replay holds a suite's heir to the old suite, test by test.
    if (heir && old.use !== 'command' && (wasDetected || heir.use === old.use)) return [];
    const isRedefined = after.checks.some(({ name }) => name === old.name);
    return {
      id: `check ${old.name}`,
      message: isRedefined ? 'defined otherwise than it was' : 'no longer run',
    };
  });
}
