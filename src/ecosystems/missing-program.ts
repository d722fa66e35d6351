import { basename } from 'node:path';
import { EnvironmentError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { readBlocks } from '../os/lines.ts';
import type { Exit, Job } from './adapter.ts';
import { installCommand } from './python/install.ts';

/** As dash, bash, env and make put it. */
const NOT_FOUND =
  /([^\s:'‘’]+)['’]?: (?:(?:command )?not found|No such file or directory|Permission denied)$/m;
/** A shell's own words, with the script and its line. */
const SHELL_COMPLAINT = /^(\S+): (?:line )?\d+: ([\w.+-]+): (?:command )?not found$/;
const NO_MODULE_TO_RUN = /^\S*python[\d.]*: No module named (\w+)$/;
const PYTHON_TOOLS =
  /^(?:pytest|mypy|ruff|flake8|pylint|pyright|black|isort|bandit|coverage|tox|nox|build|pip)$/;
const LAST_WORDS = 5;

/** Throws if a command of the project's own failed for want of a program, which no edit would mend. */
export function requireStarted(job: Job, argv: readonly string[], { code, output }: Exit): void {
  if (code === 0) return;
  let end = '';
  for (const block of readBlocks(output)) end = (end + block).slice(-4000);
  const lines = end.trimEnd().split('\n');
  // make has an exit code of its own, and prints its recipe's.
  const neverStarted = code === 126 || code === 127 || /^make.*\] Error 12[67]$/m.test(end);
  const fault = neverStarted
    ? unstartedIn(lines)
    : lines
        .slice(-LAST_WORDS)
        .map((line) => missingIn(line, job, argv))
        .find(Boolean);
  if (fault) throw fault;
}

function unstartedIn(lines: readonly string[]): EnvironmentError | undefined {
  const complaint = lines.findLast((line) => NOT_FOUND.test(line)) ?? '';
  const program = NOT_FOUND.exec(complaint)?.[1];
  if (program === undefined) return undefined;
  return complaint.endsWith('denied')
    ? new EnvironmentError(`${program} is not executable`, `chmod +x ${shellWord(program)}`)
    : notFound(program);
}

/** With any other exit code it takes more: a typo or a deletion in the change reads much the same. */
function missingIn(line: string, job: Job, argv: readonly string[]): EnvironmentError | undefined {
  const [, script = '', program] = SHELL_COMPLAINT.exec(line) ?? [];
  if (program && !job.changed.some((path) => basename(path) === basename(script))) return notFound(program);

  const [, module] = NO_MODULE_TO_RUN.exec(line) ?? [];
  if (!module || !(argv.includes(module) || PYTHON_TOOLS.test(module))) return undefined;
  const wasOwn = job.changed.some((path) => path.replace(/\.py$/, '').split('/').includes(module));
  return wasOwn ? undefined : new EnvironmentError(`${module} is not installed`, installCommand(job, module));
}

function notFound(program: string): EnvironmentError {
  return new EnvironmentError(`${program} was not found`, `install ${program}, or put it on PATH`);
}
