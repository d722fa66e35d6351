import { BUILT_IN_NAMES, type BuiltIn, builtInTier, type Check, defineCheck } from '../core/check.ts';
import type { Adapter, Folder } from './adapter.ts';
import { covers, ECOSYSTEMS, type Ecosystem } from './ecosystems.ts';
import { onlyFansOut } from './javascript/reach.ts';
import { findSubprojects, type Subproject } from './subprojects.ts';

type Adapters = Partial<Record<BuiltIn, Adapter>>;

interface Detected {
  name: BuiltIn;
  project: Subproject;
}

/** The checks that a tree has set up, in its subprojects too, with each suite run once. */
export function detectChecks(tree: Folder, adapters: Adapters): Check[] {
  const read = remembering(tree.read.bind(tree));
  const found = ECOSYSTEMS.flatMap((ecosystem) => detectIn({ paths: tree.paths, read }, ecosystem, adapters));
  const rank = ({ name }: Detected): number => BUILT_IN_NAMES.indexOf(name);
  return found
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ name, project }) =>
      defineCheck({
        name: project.path === '' ? name : `${name}@${project.path}`,
        tier: builtInTier(name),
        use: name,
        cwd: project.path || '.',
        args:
          name === 'pytest'
            ? ignoringNested(project, found)
            : (adapters[name]?.ownArguments?.(project) ?? []),
      }),
    );
}

function detectIn(tree: Folder, ecosystem: Ecosystem, adapters: Adapters): Detected[] {
  const running = new Map<Subproject, BuiltIn[]>();
  const isCovered = (name: BuiltIn, project: Subproject): boolean =>
    project.ancestors.some((outer) =>
      running.get(outer)?.some((check) => covers(check, outer, within(outer, project), name, project)),
    );
  const detect = (project: Subproject): BuiltIn[] =>
    ecosystem.checks.filter((name) => !isCovered(name, project) && adapters[name]?.detect?.(project));

  const delegating: Subproject[] = [];
  for (const project of findSubprojects(tree, ecosystem)) {
    const names = detect(project);
    const delegates = names.includes('npm_test') && onlyFansOut(project);
    if (delegates) delegating.push(project);
    running.set(project, delegates ? names.filter((name) => name !== 'npm_test') : names);
  }

  const found = [...running].flatMap(([project, names]) => names.map((name) => ({ name, project })));
  // A script that fans out gives way only to suites that were found.
  const unserved = delegating.filter((project) => suitesUnder(project, found).length === 0);
  return [...found, ...unserved.map((project) => ({ name: 'npm_test' as const, project }))];
}

function suitesUnder(outer: Subproject, found: readonly Detected[]): Detected[] {
  return found.filter(({ name, project }) => builtInTier(name) === 'T1' && project.ancestors.includes(outer));
}

/** pytest would collect the tests of the subprojects too, which run from their own folders. */
function ignoringNested(outer: Subproject, found: readonly Detected[]): string[] {
  return suitesUnder(outer, found).map(({ project }) => `--ignore=${within(outer, project)}`);
}

function within(outer: Subproject, inner: Subproject): string {
  return outer.path === '' ? inner.path : inner.path.slice(outer.path.length + 1);
}

function remembering(read: Folder['read']): Folder['read'] {
  const texts = new Map<string, string | undefined>();
  return (path) => {
    if (!texts.has(path)) texts.set(path, read(path));
    return texts.get(path);
  };
}
