import { posix } from 'node:path';
import { type Check, checkHash, isOwnCommand } from '../../core/check.ts';
import { sandboxSettings } from '../../core/config/sandbox.ts';
import { type Config, configuredChecks, REVIEW_MODES, SANDBOX_MODES } from '../../core/config/schema.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import { openTree } from '../../repo/tree-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { describeCiWeakening } from './ci-changes.ts';
import { traceCheck } from './trace.ts';

/** What a tree says about how it is to be judged. */
export interface TreeRules {
  config: Config;
  /** The config's checks, or else the detected ones. */
  checks: readonly Check[];
}

export interface WeakenedRule {
  id: string;
  message: string;
}

/** The check of `before` that this one took the place of, if that was defined otherwise. */
export function formerCheck(
  check: Check,
  before: readonly Check[],
  after: readonly Check[],
): Check | undefined {
  if (isAmong(check, before)) return undefined;
  // A checker that CI has just begun to run is held to what detection made of it.
  if (check.tier === 'T0' && check.ci?.isDetected)
    return before.find((old) => old.name === check.name && !old.ci);
  if (check.tier !== 'T1') return undefined;
  const gone = before.filter((old) => old.tier === 'T1' && !isAmong(old, after));
  const isNameless = (old: Check): boolean => !after.some(({ name }) => name === old.name);
  return (
    gone.find(({ name }) => name === check.name) ??
    gone.find((old) => isNameless(old) && old.cwd === check.cwd)
  );
}

/** Detection adds the others to any project of their language, which never chose them. */
function isChosen({ use }: Check): boolean {
  return RUNNERS[use].detect !== undefined;
}

function isAmong(check: Check, others: readonly Check[]): boolean {
  return others.some((other) => checkHash(other) === checkHash(check));
}

/** Whether a check of a first config runs the tool of one that was detected. */
export type RunsTool = (check: Check, detected: Check) => boolean;

/** The detected check that one of a first config stands for, unless it is there unchanged. A suite comes first. */
export function findDetected(
  check: Check,
  detected: readonly Check[],
  named: readonly Check[],
  runsTool: RunsTool,
): Check | undefined {
  if (check.tier === 'T3' || isAmong(check, detected)) return undefined;
  const replaced = detected.filter((old) => !isAmong(old, named) && isChosen(old) && runsTool(check, old));
  const listsTests = check.use !== 'command' || check.report !== undefined;
  return (
    replaced.find(({ tier }) => tier === 'T1') ??
    replaced[0] ??
    (listsTests ? formerCheck(check, detected, named) : undefined)
  );
}

/** Each way in which the later rules ask for less, and that no replay of tests could show. */
export function findWeakenedRules(before: TreeRules, after: TreeRules, runsTool: RunsTool): WeakenedRule[] {
  const [old, now] = [before.config, after.config];
  const added = (to: readonly string[] = [], from: readonly string[] = []): string[] =>
    to.filter((item) => !from.includes(item));
  const strictness = ({ review = 'off' }: Config): number => REVIEW_MODES.indexOf(review);
  const hookGates = ({ config, checks }: TreeRules): string[] =>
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
    ...findHookWeakenings(old, now),
    ...findSandboxWidenings(old, now),
  ];
}

function findHookWeakenings({ hook: old }: Config, { hook: now }: Config): { id: string; message: string }[] {
  const strictness = (mode = 'report'): number => ['allow', 'report', 'fix'].indexOf(mode);
  return [
    ...(strictness(now?.inherited) < strictness(old?.inherited)
      ? [{ id: 'hook.inherited', message: `lowered from ${old?.inherited ?? 'report'}` }]
      : []),
    ...(old?.push === 'verified' && now?.push !== 'verified'
      ? [{ id: 'hook.push', message: 'lowered from verified' }]
      : []),
  ];
}

/** Where a detected check has an heir, the replay holds that to it. */
function droppedChecks(
  detected: readonly Check[],
  named: readonly Check[],
  runsTool: RunsTool,
): WeakenedRule[] {
  const hasHeir = (old: Check): boolean =>
    named.some(
      (check) =>
        checkHash(check) === checkHash(old) ||
        (check.tier !== 'T3' && runsTool(check, old)) ||
        findDetected(check, detected, named, runsTool) === old,
    );
  return detected
    .filter((old) => isChosen(old) && !hasHeir(old))
    .map(({ name }) => ({ id: `check ${name}`, message: 'no longer run' }));
}

function weakerChecks(before: TreeRules, after: TreeRules): WeakenedRule[] {
  const wasDetected = configuredChecks(before.config).length === 0;
  return before.checks.flatMap((old) => {
    const heir = after.checks.find((check) => formerCheck(check, before.checks, after.checks) === old);
    if (wasDetected && old.ci) {
      const message = describeCiWeakening(old, before.checks, after.checks, heir);
      return message ? { id: `check ${old.name}`, message } : [];
    }
    if (isAmong(old, after.checks)) return [];
    // The replay holds a suite's heir to the old suite, test by test.
    if (heir && old.use !== 'command' && (wasDetected || heir.use === old.use)) return [];
    const isRedefined = after.checks.some(({ name }) => name === old.name);
    return {
      id: `check ${old.name}`,
      message: isRedefined ? 'defined otherwise than it was' : 'no longer run',
    };
  });
}

/** Reads the commands of a config as they are in this tree. */
export function toolMatcher(workspace: Workspace, tree: string): RunsTool {
  const files = { ...openTree(workspace, tree), root: workspace.root };
  return (check, { use, cwd, ci }) => {
    if (ci?.needs) {
      const { words } = traceCheck(check, files);
      const names = [check.use, ...words].map((word) => posix.basename(word));
      return ci.needs.length > 0 && ci.needs.every(({ program }) => names.includes(posix.basename(program)));
    }
    if (!isOwnCommand(check)) return check.use === use && posix.relative(check.cwd, cwd) === '';
    const { words, called, taskFiles } = traceCheck(check, files);
    const names = [...words].map((word) => posix.basename(word));
    const isThere =
      posix.relative(check.cwd, cwd) === '' ||
      [...words].some((word) => `${posix.join(check.cwd, word)}/`.startsWith(`${cwd}/`));
    const { task, commandWords = [use] } = RUNNERS[use];
    if (task && called.includes(task.name) && taskFiles.has(posix.join(cwd, task.file))) return true;
    return isThere && commandWords.some((name) => names.includes(name));
  };
}

export const SANDBOX_RULE = 'sandbox';

export function allowanceRule(entry: string): string {
  return `sandbox_allow: ${entry}`;
}

function findSandboxWidenings(old: Config, now: Config): WeakenedRule[] {
  const [before, after] = [sandboxSettings(old, {}), sandboxSettings(now, {})];
  if (before.mode === 'off') return [];
  const isLowered = SANDBOX_MODES.indexOf(after.mode) < SANDBOX_MODES.indexOf(before.mode);
  return [
    ...(isLowered ? [{ id: SANDBOX_RULE, message: `lowered from ${before.mode}, once accepted` }] : []),
    ...after.allowed
      .filter((entry) => !before.allowed.includes(entry))
      .map((entry) => ({ id: allowanceRule(entry), message: 'open to old code, once accepted' })),
  ];
}
