import { basename, dirname, join, relative } from 'node:path';
import { isOwnCommand } from '../../core/check.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { filesUnder, listFolder, readStats } from '../../os/files.ts';
import { listProjectFiles, type ProjectFiles } from '../builds.ts';
import { commandIn, foldersUp } from '../paths.ts';
import type { Job, RunnerResult } from '../runner.ts';
import { requireInstalled } from './diagnose.ts';
import { SCRIPT_FILE, traceImports } from './imports.ts';
import { dependencyNames, findManager, type PackageJson, readManifest } from './project.ts';
import { runScript } from './run-script.ts';
import { scriptCommands, suiteScript } from './scripts.ts';

interface BuiltPackage {
  /** From the root. */
  folder: string;
  manifest: PackageJson;
  sources: string[];
  /** Its ignored files of code. */
  outputs: string[];
}

const BUILD_SCRIPTS = ['build', 'compile', 'bundle'];
const USUAL_OUTPUT = /^(?:dist|build|lib|out)$/;
const BUILT_CODE = /\.(?:[cm]?js|node|wasm)$/;
const NOT_A_BUILD = /(?:^|\/)(?:node_modules|coverage|\.?venv|\.(?!build|output)[^/]+)(?:\/|$)|\.local\./;
const NOT_A_SOURCE = /\.(?:md|txt|log)$|(?:^|\/)(?:\.[^/]+|docs|steps|LICENSE|b3ubot\.yaml)(?:\/|$)/;
/** What never ends, or reaches beyond the project. */
const UNSAFE_WORD =
  /^(?:--watch|watch|nodemon|deploy|publish|push|release|upload|docker|ssh|scp|sudo|aws|gh-pages)$/;

/** Builds each package whose ignored output the tests load and is older than its source. Gives a build that failed. */
export async function rebuildStale(job: Job): Promise<RunnerResult | undefined> {
  if (!mayHaveBuild(job)) return undefined;
  const files = await listProjectFiles(job);
  const packages = readPackages(job, files);
  const stale = packages.filter((each) => isStale(job, each, packages));
  if (stale.length === 0) return undefined;

  const loaded = traceTests(job, files, packages);
  const due = new Set(stale.filter(({ outputs }) => outputs.some((path) => isReached(path, loaded))));
  const builders = new Set<BuiltPackage>();
  for (const each of withDependencies([...due], packages).filter((one) => stale.includes(one))) {
    const builder = [each, ...packages.filter(({ folder }) => folder === '.')].find(buildScript);
    if (builder) builders.add(builder);
    else if (due.has(each)) requireFresh(job, each, loaded);
  }
  for (const builder of builders) {
    const failed = isBuiltByTests(job, builder) ? undefined : await runBuild(job, builder);
    if (failed) return failed;
  }
  return undefined;
}

/** Spares most projects the listing of their files. */
function mayHaveBuild(job: Job): boolean {
  return foldersUp(job).some((folder) => {
    const names = listFolder(folder).map(({ name }) => name);
    if (!names.includes('package.json')) return false;
    const manifest = readManifest(folder);
    const isWorkspace = manifest.workspaces !== undefined || names.includes('pnpm-workspace.yaml');
    const hasLinks = Object.values({ ...manifest.dependencies, ...manifest.devDependencies }).some((range) =>
      /^(?:file|link):/.test(range),
    );
    return (
      isWorkspace ||
      hasLinks ||
      buildScript({ manifest }) !== undefined ||
      names.some((name) => USUAL_OUTPUT.test(name))
    );
  });
}

function readPackages({ root }: Job, { sources, ignored }: ProjectFiles): BuiltPackage[] {
  const packages = new Map<string, BuiltPackage>();
  for (const folder of sources.filter((path) => basename(path) === 'package.json').map(dirname))
    packages.set(folder, { folder, manifest: readManifest(join(root, folder)), sources: [], outputs: [] });
  const owner = (path: string): BuiltPackage | undefined =>
    path === '.' ? undefined : (packages.get(dirname(path)) ?? owner(dirname(path)));

  for (const path of sources) if (!NOT_A_SOURCE.test(path)) owner(path)?.sources.push(path);
  const outputs = ignored
    .filter((path) => !NOT_A_BUILD.test(path))
    .flatMap((path) => (path.endsWith('/') ? [...filesUnder(root, path.slice(0, -1))] : path));
  for (const path of new Set(outputs))
    if (BUILT_CODE.test(path) && !NOT_A_BUILD.test(path)) owner(path)?.outputs.push(path);
  return [...packages.values()];
}

/** Each package after those of the workspace that it depends on. */
function withDependencies(
  wanted: readonly BuiltPackage[],
  all: readonly BuiltPackage[],
  seen = new Set<BuiltPackage>(),
): BuiltPackage[] {
  return wanted.flatMap((each) => {
    if (seen.has(each)) return [];
    seen.add(each);
    const names = dependencyNames(each.manifest);
    const needed = all.filter(({ manifest }) => names.includes(String(manifest.name)));
    return [...withDependencies(needed, all, seen), each];
  });
}

/** By the time of the last change, which no tool can put back. A bundle may hold its dependencies too. */
function isStale(
  { root, workspace, changed, isTestFile }: Job,
  built: BuiltPackage,
  all: readonly BuiltPackage[],
): boolean {
  if (built.outputs.length === 0) return false;
  // A copy's outputs came from the workspace, whatever tree it holds.
  if (root !== workspace) return true;
  const changedAt = (path: string): number | undefined => readStats(join(root, path))?.ctimeMs;
  const builtAt = (path: string): number => readStats(join(root, path))?.mtimeMs ?? Number.POSITIVE_INFINITY;
  const oldest = built.outputs.reduce(
    (time, path) => Math.min(time, builtAt(path)),
    Number.POSITIVE_INFINITY,
  );
  const buildsTests = built.outputs.some(isTestFile);
  const deleted = changed.filter((path) => changedAt(path) === undefined).map(dirname);
  return withDependencies([built], all).some(({ folder, sources }) =>
    [
      ...sources.filter((path) => buildsTests || !isTestFile(path)),
      ...deleted.filter((path) => isInside(folder, path)),
    ].some((path) => (changedAt(path) ?? 0) >= oldest),
  );
}

function traceTests(job: Job, { sources }: ProjectFiles, packages: readonly BuiltPackage[]): Set<string> {
  const here = relative(job.root, job.cwd) || '.';
  const tests = sources.filter(
    (path) => isInside(here, path) && SCRIPT_FILE.test(path) && job.isTestFile(path),
  );
  const named = packages
    .filter(({ folder }) => isInside(here, folder))
    .flatMap(({ folder, manifest }) =>
      scriptCommands(manifest, suiteScript(manifest) ?? 'test').flatMap(({ args }) =>
        args.map((word) => join(folder, word.replace(/\*.*/, ''))),
      ),
    );
  const own = [job.check.name, ...(job.check.run ?? []), ...job.check.args].map((word) => join(here, word));
  const folders = new Map(packages.map(({ folder, manifest }) => [String(manifest.name ?? folder), folder]));
  return traceImports(job.root, [...tests, ...named, ...own], folders);
}

/** A folder that is named, as in `join(root, 'dist', name)`, counts if it is one that builds go to. */
function isReached(path: string, loaded: ReadonlySet<string>): boolean {
  const parts = path.split('/');
  const top = parts.findIndex((part) => USUAL_OUTPUT.test(part));
  return (
    loaded.has(path) ||
    (top >= 0 && parts.some((_, at) => at >= top && loaded.has(parts.slice(0, at + 1).join('/'))))
  );
}

function isInside(folder: string, path: string): boolean {
  return folder === '.' || path === folder || path.startsWith(`${folder}/`);
}

function buildScript({ manifest }: Pick<BuiltPackage, 'manifest'>): string | undefined {
  return BUILD_SCRIPTS.find((name) => Object.hasOwn(manifest.scripts, name));
}

function isBuiltByTests({ root, cwd, check }: Job, { folder, manifest }: BuiltPackage): boolean {
  if (join(root, folder) !== cwd || isOwnCommand(check)) return false;
  const texts = (script = ''): string[] =>
    scriptCommands(manifest, script).map((command) => JSON.stringify(command));
  const tested = texts(suiteScript(manifest));
  return texts(buildScript({ manifest })).every((command) => tested.includes(command));
}

async function runBuild(job: Job, { folder, manifest }: BuiltPackage): Promise<RunnerResult | undefined> {
  const script = buildScript({ manifest }) ?? '';
  const there = { ...job, cwd: join(job.root, folder) };
  const neverEnds = ({ tool, args }: { tool: string; args: string[] }): boolean =>
    /^(?:tsc|rollup|webpack)$/.test(tool) && args.includes('-w');
  if (
    scriptCommands(manifest, script).some(
      (each) => neverEnds(each) || [each.tool, ...each.args].some((word) => UNSAFE_WORD.test(word)),
    )
  ) {
    const command = commandIn(folder, `${findManager(there).name} run ${script}`);
    throw new EnvironmentError(
      `the tests load a build that is older than its source, and \`${script}\` does more than build`,
      command,
    );
  }
  const exit = await runScript(
    { ...there, exec: (argv, options) => job.exec(argv, { ...options, cwd: there.cwd }) },
    script,
    [],
    {},
  );
  if (exit.code === 0) return undefined;
  requireInstalled(there, exit);
  return {
    exitCode: exit.code,
    report: { kind: 'tests', tests: [], problem: 'the build that the tests load failed' },
  };
}

/** With no script to tell, an output is known to be stale only beside a newer source of the same name. */
function requireFresh(
  { root, workspace, isTestFile }: Job,
  { sources, outputs }: BuiltPackage,
  loaded: ReadonlySet<string>,
): void {
  if (root !== workspace) return;
  const stem = (path: string): string => basename(path).replace(/\.\w+$/, '');
  const modified = (path: string): number => readStats(join(root, path))?.mtimeMs ?? 0;
  const code = sources.filter((path) => SCRIPT_FILE.test(path) && !isTestFile(path));
  for (const output of outputs.filter((path) => isReached(path, loaded))) {
    const source = code.find((path) => stem(path) === stem(output) && modified(path) > modified(output));
    if (source)
      throw new EnvironmentError(
        `the tests load ${output}, which is older than ${source}`,
        'build it again, or add a `build` script to package.json',
      );
  }
}
