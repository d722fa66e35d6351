import { posix } from 'node:path';
import type { Folder } from '../runner.ts';
import type { CiCommand } from './command.ts';
import { hasFolder, resolveIn } from './command.ts';
import type { FoundCheck } from './job-checks.ts';

/** Sees to it that no work is done twice for one verdict. */

const TAKES_A_PATH =
  /^(?:-[cprf]|--(?:config\S*|project|require|import|loader|ignore\S*|deselect|exclude|rootdir|manifest-path|setup\S*))$/;
/** These only narrow a suite. */
const NARROWS =
  /^(?:-k|-t|-g|-run|--(?:project|grep|filter|testNamePattern|test-name-pattern|group|lib|bin))$/;

export function identify({ cwd, argv, builtIn }: CiCommand): string {
  return JSON.stringify(
    builtIn
      ? [builtIn.use === 'ctest' ? '.' : cwd, builtIn.use, builtIn.args]
      : [cwd, argv.filter((word) => word !== '--locked')],
  );
}

function identifyTool({ tool, commands: [{ cwd }] }: FoundCheck): string {
  return `${tool} ${cwd}`;
}

export function withoutRepeats(all: readonly FoundCheck[], tree: Folder): FoundCheck[] {
  const isHook = ({ commands }: FoundCheck): boolean =>
    commands[0].isHook === true && commands[0].tasks.length > 0;
  const standing = (candidate: FoundCheck): number => (candidate.isVariant ? 2 : Number(isHook(candidate)));
  const kept: FoundCheck[] = [];
  for (const candidate of all.toSorted((a, b) => standing(a) - standing(b))) {
    const isSecondary = (other: FoundCheck): boolean =>
      identifyTool(other) === identifyTool(candidate) &&
      candidate.kind !== 'lockfile' &&
      (candidate.isVariant || standing(other) < standing(candidate));
    if (kept.some(isSecondary)) continue;
    const merged = kept.map((other) => merge(other, candidate, tree));
    const at = merged.findIndex(Boolean);
    kept.splice(at < 0 ? kept.length : at, 1, merged[at] ?? candidate);
  }
  // A wider suite, or a build that is compared, may have come after those that it makes needless.
  const once = kept.filter(
    (candidate) =>
      !kept.some(
        (other) =>
          other !== candidate &&
          merge(other, candidate, tree) === other &&
          merge(candidate, other, tree) !== candidate,
      ),
  );
  return once.length === all.length ? once : withoutRepeats(once, tree);
}

/** One candidate that does the work of both, if there is one. */
function merge(one: FoundCheck, other: FoundCheck, tree: Folder): FoundCheck | undefined {
  if (one.kind === 'lockfile' || other.kind === 'lockfile')
    return one.kind === other.kind && one.commands[0].lockfile === other.commands[0].lockfile
      ? one
      : undefined;
  const own = new Set(one.commands.map(identify));
  const extra = other.commands.filter((command) => !own.has(identify(command)));
  const isComparable = one.kind === other.kind || other.kind === 'build';
  if (extra.length === 0 && isComparable)
    return needsEarlierStep(one) &&
      !needsEarlierStep(other) &&
      other.source.job !== undefined &&
      one.commands.length === other.commands.length &&
      one.kind === other.kind
      ? other
      : one;
  if (
    one.kind === 'build' &&
    other.kind === 'build' &&
    other.commands.some((command) => command.role === 'build' && own.has(identify(command)))
  )
    return { ...one, commands: [...one.commands, ...extra] };
  return one.kind === 'test' && identifyTool(one) === identifyTool(other)
    ? mergeSuites(one, other, tree)
    : undefined;
}

function needsEarlierStep({ lacks }: FoundCheck): boolean {
  return lacks?.reason === 'earlier_step';
}

function mergeSuites(one: FoundCheck, other: FoundCheck, tree: Folder): FoundCheck | undefined {
  const [first] = one.commands;
  const [a, b] = [one, other].map(({ commands: [command] }) => splitSelection(command, tree));
  if (!a || !b || !first.builtIn) return undefined;
  const isSample = ({ flags, filters }: typeof a): boolean => flags.length === 0 && filters.length > 0;
  if (a.flags.join() !== b.flags.join())
    return isSample(b) && a.filters.length + a.targets.length === 0 && first.builtIn.use === 'cargo_test'
      ? one
      : undefined;
  // To Go a folder is one package, without those below it.
  const isUnder = (outer: string, target: string): boolean =>
    first.builtIn?.use !== 'go_test' && `${target}/`.startsWith(posix.join(outer, '/'));
  const holds = (wide: typeof a, narrow: typeof a): boolean =>
    wide.filters.length === 0 &&
    (wide.targets.length === 0
      ? narrow.targets.every((target) => /test|spec|^\./.test(target))
      : narrow.targets.length > 0 &&
        narrow.targets.every((target) =>
          wide.targets.some((outer) => target === outer || isUnder(outer, target)),
        ));
  if (holds(a, b)) return one;
  if (holds(b, a)) return other;
  if (a.filters.length + b.filters.length > 0 || a.targets.length === 0 || b.targets.length === 0)
    return undefined;
  const added = b.targets.filter((target) => !a.targets.includes(target));
  const builtIn = { ...first.builtIn, args: [...first.builtIn.args, ...added] };
  return {
    ...one,
    commands: [
      {
        ...first,
        builtIn,
        argv: [...first.argv, ...added],
        globs: [...first.globs, ...other.commands[0].globs],
      },
    ],
  };
}

/** A suite's arguments, by whether they say where its tests are, narrow them, or say how they run. */
export function splitSelection(
  { builtIn, cwd }: CiCommand,
  tree: Folder,
): Record<'targets' | 'filters' | 'flags', string[]> {
  const parts = { targets: [] as string[], filters: [] as string[], flags: [] as string[] };
  const args = builtIn?.args ?? [];
  for (const [at, word] of args.entries()) {
    const previous = args[at - 1] ?? '';
    const path = resolveIn(cwd, word.replace(/[^/]*(?:\*|\.\.\.).*|::.*/, ''));
    const isPath =
      !word.startsWith('-') &&
      !TAKES_A_PATH.test(previous) &&
      (hasFolder(tree, path) || tree.paths.includes(path));
    const narrows = NARROWS.test(previous) || NARROWS.test(word.replace(/=.*/s, ''));
    parts[narrows ? 'filters' : isPath ? 'targets' : 'flags'].push(word);
  }
  return parts;
}
