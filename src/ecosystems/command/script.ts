import { realpathSync } from 'node:fs';
import { basename, extname, resolve } from 'node:path';
import { EnvironmentError, tolerating } from '../../core/errors.ts';
import { shellWord } from '../../core/text.ts';
import { isWithin, readStats } from '../../os/files.ts';
import { readBlocks } from '../../os/lines.ts';
import { isExecutable } from '../../os/programs.ts';
import { firstAnswer } from '../index.ts';
import type { Runner, Site } from '../runner.ts';
import { runOwnCommand } from './command.ts';

export const script: Runner = {
  program(site) {
    const path = resolve(site.root, site.check.name);
    return readStats(path)?.isFile() ? (readArgv(path)[0] ?? path) : path;
  },
  install: ({ check }) => `install the program that the first line of ${check.name} names`,
  preflight: findScript,
  run: async (job) => runOwnCommand(job, [...readArgv(findScript(job)), ...job.check.args], job.root),
};

function findScript({ root, check: { name } }: Site): string {
  const path = resolve(root, name);
  const real = tolerating(['ENOENT', 'ENOTDIR', 'ELOOP'], () => realpathSync(path));
  if (!isWithin(root, path) || (real && !isWithin(realpathSync(root), real))) {
    throw new EnvironmentError(`the script ${name} is outside the workspace`, 'move it into the workspace');
  }
  if (!real || !readStats(real)?.isFile()) {
    throw new EnvironmentError(
      `the script ${name} does not exist`,
      'create it, or correct its path in the gate',
    );
  }
  const opening = readFirstLine(path);
  if (opening.endsWith('\r') && (opening.startsWith('#!') || name.endsWith('.sh'))) {
    throw new EnvironmentError(
      `the script ${name} has Windows line ends (CRLF), so it cannot run`,
      `perl -pi -e 's/\\r$//' ${shellWord(name)}`,
    );
  }
  if (opening.startsWith('\uFEFF#!')) {
    throw new EnvironmentError(
      `the script ${name} has a byte order mark before its #!`,
      'save it as UTF-8 without a BOM',
    );
  }
  // The allowlist lets a shell take a script file and no options.
  if (!isExecutable(path) && /^#!.*\b(ba)?sh +-/.test(opening)) {
    throw new EnvironmentError(`the script ${name} is not executable`, `chmod +x ${shellWord(name)}`);
  }
  return path;
}

function readFirstLine(path: string): string {
  const [opening = ''] = readBlocks(path);
  return opening.split('\n', 1)[0] ?? '';
}

function readArgv(path: string): string[] {
  const opening = readFirstLine(path);
  const isBinary = opening.includes('\0');
  if (isExecutable(path) && (isBinary || opening.startsWith('#!'))) return [path];
  if (!opening.startsWith('#!'))
    return [firstAnswer(({ commands }) => commands?.byEnding?.[extname(path)]) ?? 'sh', path];
  const words = opening.slice(2).trim().split(/\s+/);
  const interpreter = basename(words[0] ?? '') === 'env' ? words.slice(words[1] === '-S' ? 2 : 1) : words;
  return [...interpreter, path];
}
