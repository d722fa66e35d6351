import { join } from 'node:path';
import { EnvironmentError } from '../core/errors.ts';
import { firstLine } from '../core/text.ts';
import { listFolder, readStats } from '../os/files.ts';
import { Git } from '../os/git.ts';
import type { Job } from './runner.ts';

/** How a build tool says that something outside the code is missing, and what mends that. */
export type Obstacle = readonly [sign: RegExp, remedy: string];

export const INSTALL_A_COMPILER =
  'install a C compiler: apt install build-essential, or xcode-select --install';

export function stopAtObstacle(line: string, obstacles: readonly Obstacle[]): void {
  const remedy = obstacles.find(([sign]) => sign.test(line))?.[1];
  if (remedy !== undefined) throw new EnvironmentError(firstLine(line), remedy);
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
  return { sources: await list('--cached'), ignored: await list('--ignored', '--directory') };
}
