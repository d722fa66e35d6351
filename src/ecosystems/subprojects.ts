import type { Folder } from './adapter.ts';
import type { Ecosystem } from './ecosystems.ts';

export interface Subproject extends Folder {
  /** From the root, which itself is the empty path. */
  path: string;
  /** The projects of the same ecosystem that hold this one. */
  ancestors: Subproject[];
  paths: string[];
}

/** A manifest in one of these is a sample or someone else's code. */
const NOT_OURS =
  /(?:^|\/)(?:\.[^/]+|[^/]*\{\{[^/]*|_*(?:(?:test[-_]?)?fixtures?|test_?data|examples?|samples?|demos?|templates?|template-[^/]+|playgrounds?|bench(?:marks?|es)?|vendor(?:ed)?|third[-_]?party|externals?|deps|node_modules|site-packages|venv|dist|build|target|mocks)_*)\//i;
/** A manifest in one of these is part of the tests of the project above. */
const TESTS = /(?:^|\/)_*(?:tests?|specs?|e2e)_*\//i;

/** The root and every folder with a manifest of this ecosystem, each after those that hold it. */
export function findSubprojects(tree: Folder, { manifests, seesNested }: Ecosystem): Subproject[] {
  const homes = tree.paths
    .filter((path) => manifests.includes(path.slice(path.lastIndexOf('/') + 1)))
    .map(parent);
  const projects = new Map<string, Subproject>();
  const fenced = new Set<string>();
  const owners = new Map<string, Subproject | undefined>();
  const ownerOf = (folder: string): Subproject | undefined => {
    if (projects.has(folder) || fenced.has(folder) || folder === '') return projects.get(folder);
    if (!owners.has(folder)) owners.set(folder, ownerOf(parent(folder)));
    return owners.get(folder);
  };

  for (const path of [...new Set(['', ...homes])].sort()) {
    if (NOT_OURS.test(`${path}/`)) fenced.add(path);
    if (fenced.has(path) || TESTS.test(`${path}/`)) continue;
    const outer = path === '' ? undefined : ownerOf(parent(path));
    const read = (file: string): string | undefined => tree.read(path === '' ? file : `${path}/${file}`);
    projects.set(path, { path, ancestors: outer ? [...outer.ancestors, outer] : [], paths: [], read });
  }

  for (const file of tree.paths) {
    const owner = ownerOf(parent(file));
    for (const project of owner ? [owner, ...(seesNested ? owner.ancestors : [])] : []) {
      project.paths.push(project.path === '' ? file : file.slice(project.path.length + 1));
    }
  }
  return [...projects.values()];
}

function parent(path: string): string {
  return path.slice(0, Math.max(path.lastIndexOf('/'), 0));
}
