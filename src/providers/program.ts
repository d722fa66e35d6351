import { writeFileSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { EnvironmentError, tolerating } from '../core/errors.ts';
import type { Environment, ExecOptions, ProcessEnding } from '../os/exec.ts';
import { readStats } from '../os/files.ts';
import { followLines, readBlocks } from '../os/lines.ts';
import { findProgram } from '../os/programs.ts';
import { providerEnvironment } from './environment.ts';
import { timedOut, UnfinishedError } from './errors.ts';
import type { Availability, Setup } from './kind.ts';
import { timeLimitSeconds } from './kind.ts';
import type { Request } from './provider.ts';

const LONGEST_REPLY = 256 * 1024;
const LAST_WORDS = 1500;

/** A program that works in the scratch copy. */
export interface ProviderProgram extends Pick<ExecOptions, 'argv' | 'input' | 'converse' | 'stop'> {
  /** The variables of the user's shell that it needs, beyond the config's `env:`. */
  needs?: readonly string[];
  env?: Environment;
  /** What to do when it is not there. */
  install: string;
  /** How long it may take to stop once its time is up. */
  graceMs?: number;
  onLine?(line: string): void;
  onErrorLine?(line: string): void;
}

export interface ProgramResult {
  ending: Exclude<ProcessEnding, { kind: 'unstarted' }>;
  /** The end of each stream, which is where a talkative program puts its answer. */
  stdout: string;
  stderr: string;
}

export async function runProgram(
  setup: Setup,
  request: Request,
  program: ProviderProgram,
): Promise<ProgramResult> {
  const { argv, input, converse, stop, onLine, onErrorLine, needs = [], graceMs = 0 } = program;
  const stdout = join(request.tmp, 'stdout');
  const stderr = join(request.tmp, 'stderr');
  for (const path of [stdout, stderr]) writeFileSync(path, '');
  const env = {
    ...providerEnvironment(setup.shell, [...needs, ...(setup.settings.env ?? [])]),
    ...program.env,
    PWD: request.folder,
    B3UBOT_PROVIDER_RUN: '1',
  };
  const timeoutMs = timeLimitSeconds(setup) * 1000 + graceMs;
  const unfollow = onErrorLine && followLines(stderr, onErrorLine);
  const ending = await request
    .exec({
      argv,
      cwd: request.folder,
      env,
      timeoutMs,
      input,
      converse,
      stop,
      output: stderr,
      stdout,
      onLine,
    })
    .finally(unfollow);
  if (ending.kind === 'unstarted') {
    throw new EnvironmentError(
      `The provider ${setup.name} could not start: ${ending.reason}.`,
      program.install,
    );
  }
  return { ending, stdout: readTail(stdout), stderr: readTail(stderr) };
}

export function programReadiness({ shell, workspace }: Setup, name: string): Availability {
  const path = findProgram(name, shell.PATH, workspace);
  return { usable: path !== undefined, detail: path ?? `${name} is not installed` };
}

/** A script that is ignored, or lies beside the workspace, is not in the copy: it is run from where it is. */
export function resolveCommand(
  words: readonly string[],
  { workspace }: Setup,
  { folder }: Request,
): string[] {
  return words.map((word, index) => {
    if (isAbsolute(word) || (index === 0 && !word.includes('/'))) return word;
    const hasFile = (root: string): boolean =>
      tolerating(['ENAMETOOLONG', 'EACCES'], () => readStats(resolve(root, word)))?.isDirectory() === false;
    return hasFile(workspace) && !hasFile(folder) ? resolve(workspace, word) : word;
  });
}

export function hasSucceeded({ ending }: ProgramResult): boolean {
  return ending.kind === 'exited' && ending.code === 0;
}

/** The end of what a program said, fit to be shown. */
export function lastWords(request: Request, output: string): string {
  return request.mask(stripVTControlCharacters(output)).trim().slice(-LAST_WORDS);
}

export function exitError(setup: Setup, ending: ProgramResult['ending'], said: string): UnfinishedError {
  if (ending.kind === 'timeout') return timedOut(setup, said);
  const exit = (code: number): string => (code === 0 ? 'reported a failure' : `exited with code ${code}`);
  const cause = ending.kind === 'killed' ? `was killed by ${ending.signal}` : exit(ending.code);
  return new UnfinishedError(
    `The provider ${setup.name} ${cause}.`,
    'mend what stopped the provider, then run this again',
    said,
  );
}

export function readTail(path: string): string {
  let text = '';
  for (const block of readBlocks(path)) text = (text + block).slice(-LONGEST_REPLY);
  return text;
}
