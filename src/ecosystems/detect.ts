import { join } from 'node:path';
import type { BuiltIn, Check } from '../core/check.ts';
import { BUILT_IN_NAMES, builtInTier, defineCheck } from '../core/check.ts';
import { listFolder, readText } from '../os/files.ts';
import type { CiStep, Ecosystem, ProjectRules, Subproject, Suggestion } from './ecosystem.ts';
import { collect, firstAnswer } from './index.ts';
import { NOT_OURS } from './paths.ts';
import type { Folder } from './runner.ts';
import { RUNNERS } from './runners.ts';

interface Detected {
  name: BuiltIn;
  project: Subproject;
}

/** The checks that a tree has set up, in its subprojects too, with each suite run once. */
export function detectChecks(tree: Folder): Check[] {
  const cached = { paths: tree.paths, read: memoizeReads(tree.read.bind(tree)) };
  const found = collect((ecosystem) => detectIn(cached, ecosystem));
  const rank = ({ name }: Detected): number => BUILT_IN_NAMES.indexOf(name);
  return found
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ name, project }) =>
      defineCheck({
        name: project.path === '' ? name : `${name}@${project.path}`,
        tier: builtInTier(name),
        use: name,
        cwd: project.path || '.',
        args: RUNNERS[name].ownArguments?.(project, nestedSuites(project, found)),
      }),
    );
}

/** What probably runs the tests of a project where nothing was detected. It is shown, and never run unasked. */
export function suggestCommand(root: string): Suggestion {
  const folder: Folder = {
    paths: listFolder(root).map(({ name }) => name),
    read: (path) => readText(join(root, path)),
  };
  return firstAnswer((ecosystem) => ecosystem.suggestCommand?.(folder)) ?? { run: ['make', 'test'] };
}

/** What a fresh GitHub runner needs before these checks can run. */
export function ciSteps(tree: Folder, checks: readonly Check[]): CiStep[] {
  return collect(({ projects }) => {
    if (!projects?.ciSteps) return [];
    const hasManifest = ({ paths }: Folder): boolean =>
      projects.manifests.some((name) => paths.includes(name));
    return projects.ciSteps(findSubprojects(tree, projects).filter(hasManifest), tree, checks);
  });
}

function detectIn(tree: Folder, { projects, runners = {} }: Ecosystem): Detected[] {
  const names = BUILT_IN_NAMES.filter((name) => name in runners);
  const running = new Map<Subproject, BuiltIn[]>();
  const isCovered = (name: BuiltIn, folder: Subproject): boolean =>
    folder.ancestors.some((outer) =>
      running
        .get(outer)
        ?.some((check) => RUNNERS[check].covers?.(outer, { name, path: within(outer, folder), folder })),
    );
  const delegating: Detected[] = [];
  for (const project of projects ? findSubprojects(tree, projects) : []) {
    const detected = names.filter((name) => !isCovered(name, project) && RUNNERS[name].detect?.(project));
    const delegates = detected.filter((name) => RUNNERS[name].onlyDelegates?.(project));
    delegating.push(...delegates.map((name) => ({ name, project })));
    running.set(
      project,
      detected.filter((name) => !delegates.includes(name)),
    );
  }
  const found = [...running].flatMap(([project, checks]) => checks.map((name) => ({ name, project })));
  // A script that fans out gives way only to suites that were found.
  return [...found, ...delegating.filter(({ project }) => nestedSuites(project, found).length === 0)];
}

/** The folders, from `outer`, of the suites that run by themselves inside it. */
function nestedSuites(outer: Subproject, found: readonly Detected[]): string[] {
  return found
    .filter(({ name, project }) => builtInTier(name) === 'T1' && project.ancestors.includes(outer))
    .map(({ project }) => within(outer, project));
}

function within(outer: Subproject, inner: Subproject): string {
  return outer.path === '' ? inner.path : inner.path.slice(outer.path.length + 1);
}

function memoizeReads(read: Folder['read']): Folder['read'] {
  const texts = new Map<string, string | undefined>();
  return (path) => {
    if (!texts.has(path)) texts.set(path, read(path));
    return texts.get(path);
  };
}

/** A manifest in one of these is part of the tests of the project above. */
const TESTS = /(?:^|\/)_*(?:tests?|specs?|e2e)_*\//i;

/** The root and every folder with a manifest of this ecosystem, each after those that hold it. */
function findSubprojects(tree: Folder, { manifests, seesNested }: ProjectRules): Subproject[] {
  const homes = tree.paths
    .filter((path) => manifests.includes(path.slice(path.lastIndexOf('/') + 1)))
    .map(parent);
  const projects = new Map<string, Subproject>();
  const fenced = new Set<string>();
  const owners = new Map<string, Subproject | undefined>();
  const findOwner = (folder: string): Subproject | undefined => {
    if (projects.has(folder) || fenced.has(folder) || folder === '') return projects.get(folder);
    if (!owners.has(folder)) owners.set(folder, findOwner(parent(folder)));
    return owners.get(folder);
  };

  for (const path of [...new Set(['', ...homes])].sort()) {
    if (NOT_OURS.test(`${path}/`)) fenced.add(path);
    if (fenced.has(path) || TESTS.test(`${path}/`)) continue;
    const outer = path === '' ? undefined : findOwner(parent(path));
    const read = (file: string): string | undefined => tree.read(path === '' ? file : `${path}/${file}`);
    projects.set(path, { path, ancestors: outer ? [...outer.ancestors, outer] : [], paths: [], read });
  }

  for (const file of tree.paths) {
    const owner = findOwner(parent(file));
    for (const project of owner ? [owner, ...(seesNested ? owner.ancestors : [])] : []) {
      project.paths.push(project.path === '' ? file : file.slice(project.path.length + 1));
    }
  }
  return [...projects.values()];
}

function parent(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}
