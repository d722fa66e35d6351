import { writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { EnvironmentError, NotInstalledError } from '../core/errors.ts';
import { firstLine } from '../core/text.ts';
import { hashJson } from '../os/digest.ts';
import { isWithin, listFolder, noteRead, readStamp, readStats, readText, remove } from '../os/files.ts';
import { Git } from '../os/git.ts';
import { readLines } from '../os/lines.ts';
import { findProgram } from '../os/programs.ts';
import type { Exit, Job, Runner, Site } from './runner.ts';

/** How a build tool says that something outside the code is missing, and what mends that. */
export type Obstacle = readonly [sign: RegExp, remedy: string];

export const INSTALL_A_COMPILER =
  'install a C compiler: apt install build-essential, or xcode-select --install';

export function stopAtObstacle(line: string, obstacles: readonly Obstacle[], Kind = EnvironmentError): void {
  const remedy = obstacles.find(([sign]) => sign.test(line))?.[1];
  if (remedy !== undefined) throw new Kind(firstLine(line), remedy);
}

/** Throws if a line of a command's output shows that a tool or a dependency is not installed. */
export function stopAtMissing({ output }: Exit, missing: readonly Obstacle[]): void {
  for (const line of readLines(output))
    stopAtObstacle(stripVTControlCharacters(line), missing, NotInstalledError);
}

/** The runner's program, if it is installed. */
export function requireProgram(runner: Runner, site: Site): string {
  const program = runner.program(site);
  if (findProgram(program, site.env.PATH, site.cwd)) return program;
  throw new NotInstalledError(`${basename(program)} is not installed`, runner.install(site));
}

const BUILD_FOLDER_MARKS = ['CACHEDIR.TAG', 'CMakeCache.txt', 'pyvenv.cfg'];

/** The files and folders under `folder`, less what is hidden, installed or built. */
export function* sourcesUnder(folder: string): Generator<string> {
  for (const entry of listFolder(folder)) {
    const path = join(folder, entry.name);
    if (entry.name.startsWith('.') || entry.name === 'node_modules') continue;
    if (entry.isDirectory() && BUILD_FOLDER_MARKS.some((mark) => readStats(join(path, mark)))) continue;
    yield path;
    if (entry.isDirectory()) yield* sourcesUnder(path);
  }
}

/**
 * Whether something arrived after a build with a date from before it, as `cp -p`, `mv` and `tar` leave it.
 * Build tools go by that date and miss the change. The inode's own change time cannot be set back.
 */
export function anyBackdated(paths: Iterable<string>, buildTimes: readonly number[]): boolean {
  for (const path of paths) {
    const entry = readStats(path);
    if (entry && buildTimes.some((built) => entry.mtimeMs <= built && built < entry.ctimeMs)) return true;
  }
  return false;
}

const HEAD = 2400;
const TAIL = 1400;

/** The start and the end of what one test or one build printed, however much that was. */
export class Transcript {
  #head = '';
  #tail = '';
  #isCut = false;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length <= 2 * TAIL) return;
    this.#tail = this.#tail.slice(-TAIL);
    this.#isCut = true;
  }

  toString(): string {
    const gap = this.#isCut || this.#tail.length > TAIL ? '\n…\n' : '';
    return (this.#head + gap + this.#tail.slice(-TAIL)).trim();
  }
}

/** The workspace's files, from its root. */
export interface ProjectFiles {
  sources: string[];
  /** A folder that is ignored whole is listed once, with a slash at its end. */
  ignored: string[];
}

export async function listProjectFiles({ workspace, tmp }: Job): Promise<ProjectFiles> {
  const env: Record<string, string> = {};
  if (!readStats(join(workspace, '.git'))) {
    Object.assign(env, { GIT_DIR: join(tmp, 'git'), GIT_WORK_TREE: workspace });
    await new Git().run(['init', '--quiet', '--bare', '--template=', join(tmp, 'git')]);
  }
  const list = (...flags: string[]): Promise<string[]> =>
    new Git().records(
      ['ls-files', '-z', '--others', '--exclude-standard', '--exclude=node_modules', ...flags],
      { cwd: workspace, env },
    );
  const sources = await list('--cached');
  const folders = new Set(['.']);
  for (const path of sources)
    for (let folder = dirname(path); !folders.has(folder); folder = dirname(folder)) folders.add(folder);
  for (const folder of folders) {
    noteRead('entries', join(workspace, folder));
    noteRead('content', join(workspace, folder, '.gitignore'));
  }
  return { sources, ignored: await list('--ignored', '--directory') };
}

/**
 * For a build tool that goes by dates, and so misses a file that is gone or arrives with an old date: removes
 * the `outputs` of each module that was touched since the last run. A copy starts with no build.
 */
export async function removeOutdated(job: Job, manifest: RegExp, outputs: readonly string[]): Promise<void> {
  if (job.root !== job.workspace) return;
  const sources = (await listProjectFiles(job)).sources.map((path) => join(job.root, path));
  for (const module of sources
    .filter((path) => manifest.test(path) && isWithin(job.cwd, path))
    .map(dirname)) {
    const built = outputs.map((output) => join(module, output));
    const inputs = sources.filter(
      (path) => path.startsWith(`${module}/`) && !built.some((folder) => isWithin(dirname(folder), path)),
    );
    const state = hashJson(inputs.map((path) => [path, readStamp(path)]));
    const record = join(job.cache, hashJson(module));
    if (readText(record) === state) continue;
    for (const folder of built) remove(folder);
    writeFileSync(record, state);
  }
}
