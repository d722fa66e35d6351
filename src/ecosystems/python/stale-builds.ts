import { basename, join, relative } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { isWithin, readStats, readText } from '../../os/files.ts';
import { listProjectFiles } from '../builds.ts';
import type { Job } from '../runner.ts';
import { installProjectCommand } from './install.ts';

const NATIVE_SOURCE = /\.(?:[ch](?:c|pp|xx)?|pyx|px[di]|rs|f(?:90)?)$/;
const NEVER_COMPILED_IN = /(?:^|\/)(?:docs?|examples?|bench\w*)\//;

const INSTALLED = /^.*\/(?:site|dist)-packages\//;

/** Throws if a run loaded something that was made from an earlier state of the project's source. */
export async function requireFreshBuilds(job: Job, loaded: readonly string[]): Promise<void> {
  const installed = loaded.filter((path) => INSTALLED.test(path));
  const others = loaded.filter((path) => !INSTALLED.test(path));
  requireFreshInstall(job, installed);
  await requireFreshExtensions(job, others);
}

/** A project that compiles extensions is imported from where it was installed, which may be a copy. */
function requireFreshInstall(job: Job, installed: readonly string[]): void {
  for (const path of installed) {
    const name = path.replace(INSTALLED, '');
    const source = join(job.cwd, 'src', name.replace(/\.[^/]*$/, '.py'));
    const own = name.includes('/') && !readStats(join(job.cwd, 'src/__init__.py')) && readText(source);
    // A compiled module is installed beside the source that it was made from.
    if (own && own !== readText(path.replace(/\.[^/]*$/, '.py')))
      throw new EnvironmentError(
        `the tests load an installed ${name}, which differs from ${relative(job.root, source)}`,
        installProjectCommand(job, job.cwd),
      );
  }
}

/** An ignored extension in the tree must be no older than its source. */
async function requireFreshExtensions(job: Job, loaded: readonly string[]): Promise<void> {
  const { root, workspace, cwd } = job;
  const own = loaded.filter((path) => isWithin(root, path) && !path.includes('/lib-dynload/'));
  // The times of a copy's files say nothing.
  if (root !== workspace || own.length === 0) return;

  const { sources, ignored } = await listProjectFiles(job);
  const stem = (path: string): string => basename(path).replace(/^_+|\..*/g, '');
  const modified = (path: string): number => readStats(join(root, path))?.mtimeMs ?? 0;
  const extensions = own.map((path) => relative(root, path)).filter((path) => !sources.includes(path));
  const builds = [...extensions, ...ignored.filter((path) => path.endsWith('.so'))];
  const lastBuild = Math.max(...builds.map(modified));
  const native = sources.filter(
    (path) =>
      NATIVE_SOURCE.test(path) &&
      isWithin(cwd, join(root, path)) &&
      !job.isTestFile(path) &&
      !NEVER_COMPILED_IN.test(path),
  );
  for (const extension of extensions) {
    // A source that no extension is named after may be part of any.
    const isUnbuilt = (path: string): boolean =>
      stem(path) === stem(extension)
        ? modified(path) > modified(extension)
        : modified(path) > lastBuild && !builds.some((other) => stem(other) === stem(path));
    const source = native.find(isUnbuilt);
    if (source)
      throw new EnvironmentError(
        `the tests load ${extension}, which is older than ${source}`,
        installProjectCommand(job, cwd),
      );
  }
}
