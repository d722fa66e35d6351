import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import type { TestResult } from '../../core/check-result.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { replaceFile } from '../../os/atomic-write.ts';
import { hashJson } from '../../os/digest.ts';
import { isWithin, readStats, readText, remove } from '../../os/files.ts';
import { readLines } from '../../os/lines.ts';
import {
  anyBackdated,
  INSTALL_A_COMPILER,
  type Obstacle,
  sourcesUnder,
  stopAtObstacle,
  Transcript,
} from '../builds.ts';
import { fromRoot } from '../paths.ts';
import type { Exit, Job } from '../runner.ts';

export const INSTALL_CMAKE = 'install CMake 3.21 or later: apt install cmake, or brew install cmake';

const OBSTACLES: Obstacle[] = [
  [
    /No CMAKE_\w+_COMPILER could be found|CMAKE_\w+_COMPILER(?::$| not set)|Could not find (?:the )?compiler/,
    INSTALL_A_COMPILER,
  ],
  [/unable to find a build program/, 'install make, or the build program that `-G` names'],
  [/required packages? (?:was|were) not found/, 'install the library that `pkg_check_modules` asks for'],
  [/CMake [\d.]+ or higher is required/, 'install a newer CMake'],
  [/does not appear to contain CMakeLists/, 'set `cwd:` to the folder with CMakeLists.txt'],
  [
    /Failed to clone repository|Each download failed|step for \S+ failed/,
    'connect to the network, so that CMake can fetch it',
  ],
];
const MISSING_PACKAGE =
  /^ {2}(?:Could NOT find|.*package configuration file provided by|By not providing) "?(?:Find)?([\w+-]+)/;
const COMPILER_ERROR = /^(.+?):(\d+):(?:\d+:)? (?:fatal )?(error: .*)/;
const CMAKE_ERROR = /^CMake Error (?:at|in) (.+?):(\d*).*\n\s*(.*)/;
const ANY_ERROR = /\berror:|^CMake Error|undefined reference|multiple definition|Undefined symbols|\*\*\*/;

/** Configures and builds in `folder`. Gives the exit of the step that failed, if one did. */
export async function build(job: Job, folder: string, options: readonly string[]): Promise<Exit | undefined> {
  // CMake remembers old options, old lists of tests and old binaries, so a changed recipe starts from nothing.
  const sources = [...sourcesUnder(job.cwd)];
  const lists = sources.filter((path) => /(?:CMakeLists\.txt|\.cmake|CMakePresets\.json)$/.test(path));
  const recipe = hashJson([
    job.cwd,
    options,
    job.env.CC,
    job.env.CXX,
    lists.map((path) => [path, readText(path)]),
  ]);
  const stamp = join(job.cache, 'recipe');
  if (readText(stamp) !== recipe || anyBackdated(sources, [readStats(stamp)?.mtimeMs ?? 0])) remove(folder);
  remove(stamp);

  const configured = await job.exec(['cmake', ...options, '-S', job.cwd, '-B', folder]);
  if (configured.code !== 0) return configured;
  try {
    const built = await job.exec(['cmake', '--build', folder, '--parallel', String(availableParallelism())]);
    return built.code === 0 ? undefined : built;
  } finally {
    // A build that ran out of time goes on from there next time.
    replaceFile(stamp, recipe);
  }
}

export function readBuildFailure({ output }: Exit, job: Job): TestResult {
  let errors: Transcript | undefined;
  for (const line of readLines(output)) {
    const missing = errors && MISSING_PACKAGE.exec(line)?.[1];
    if (missing) {
      const remedy = `install the development package of ${missing}, or add \`args: [-DCMAKE_PREFIX_PATH=FOLDER]\``;
      throw new EnvironmentError(`CMake cannot find ${missing}`, remedy);
    }
    stopAtObstacle(line, OBSTACLES);
    if (ANY_ERROR.test(line)) errors ??= new Transcript();
    if (!/^\[ *\d+[%/]/.test(line)) errors?.add(`${line}\n`);
  }

  const details = String(errors ?? 'the build failed');
  const [, name, line, message = details] = COMPILER_ERROR.exec(details) ?? CMAKE_ERROR.exec(details) ?? [];
  const path = name && resolve(job.cwd, name);
  const place =
    path && isWithin(job.root, path) ? { file: fromRoot(job, path), line: Number(line) || undefined } : {};
  return { id: job.check.cwd, kind: 'unloaded', status: 'failed', message, details, ...place };
}
