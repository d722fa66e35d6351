import { basename, join, relative } from 'node:path';
import { EnvironmentError } from '../../core/errors.ts';
import { isWithin, readStats } from '../../os/files.ts';
import { listProjectFiles } from '../builds.ts';
import type { Job } from '../runner.ts';
import { installProjectCommand } from './install.ts';

const NATIVE_SOURCE = /\.(?:[ch](?:c|pp|xx)?|pyx|px[di]|rs|f(?:90)?)$/;
const NEVER_COMPILED_IN = /(?:^|\/)(?:docs?|examples?|bench\w*)\//;

/** Throws if one of the compiled extensions that a run loaded is an ignored build, older than its source. */
export async function requireFreshExtensions(job: Job, loaded: readonly string[]): Promise<void> {
  const { root, workspace, cwd } = job;
  const own = loaded.filter(
    (path) => isWithin(root, path) && !path.includes('/site-packages/') && !path.includes('/lib-dynload/'),
  );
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
