import { posix } from 'node:path';
import type { FileFilter } from '../../core/check.ts';
import type { NotRunReason } from '../../core/not-run.ts';
import { shellWord } from '../../core/text.ts';
import type { Environment } from '../../os/exec.ts';
import type { Recognized } from '../ecosystem.ts';
import type { SettingsTable } from '../parse.ts';
import { tableAt } from '../parse.ts';
import type { Folder } from '../runner.ts';

/** Stands in a word for what cannot be known before CI runs, such as the output of an earlier step. */
export const UNKNOWN = '\uE000';
export const SECRET = `${UNKNOWN}secret`;
/** Stands in a word for what a shell would work out here as it does in CI, such as `$(git ls-files)`. */
export const COMPUTED = '\uE001';
/** Where CI has the repository. */
export const CHECKOUT = '/ci/checkout';

/** A package script, a make target, a script file or the like. */
export interface TaskCall {
  name: string;
  cwd: string;
  isPackageScript?: boolean;
}

export type ToolKind = 'format' | 'lint' | 'types' | 'test' | 'artifact';

/** What a command does. Only those of the first two rows are ever run. */
export type Role =
  | (ToolKind | 'build' | 'diff' | 'assertion')
  /** Run only as a part of a check. `script` is the project's own code, with nothing alarming in it. */
  | ('rewrites' | 'files' | 'script' | 'inert')
  | Exclude<NotRunReason, 'not_installed'>;

/** One command that CI would start, with every wrapper around it taken off. */
export interface CiCommand {
  role: Role;
  argv: string[];
  /** The words that a shell would expand. */
  globs: string[];
  /** From the root. */
  cwd: string;
  env: Environment;
  /** The tasks that lead to it, the outermost first. */
  tasks: TaskCall[];
  /** What a gate that runs it is called. */
  name: string;
  /** The built-in check that it is. */
  builtIn?: Recognized;
  /** The programs that it needs, with the command that installs each. */
  needs?: Environment;
  fix?: string[];
  /** The lockfile that it holds to its manifest, from the root. */
  lockfile?: string;
  /** The file that its output is redirected to. */
  output?: string;
  isHook?: boolean;
  /** Where pre-commit gets the hook from. */
  repo?: { url: string; rev: string };
  /** The files that a pre-commit hook is given. */
  files?: FileFilter;
  /** It is a piece of shell or the project's own code, so it may write. */
  isOpaque?: boolean;
  /** It is a piece of shell that does something before it compares the tree. */
  hasWriter?: boolean;
  /** It makes sense only with the statements around it, as in a loop or a condition. */
  isEntangled?: boolean;
  /** It was found behind a wrapper that must not itself be run. */
  isUnwrapped?: boolean;
}

/** Where a command is started. */
export interface CiPlace {
  tree: Folder;
  cwd: string;
  /** The exported variables. */
  env: Environment;
}

/** What a wrapper or a task runner would start: a script, or a command's words. */
export interface CiCall {
  run: string | string[];
  /** From the root. */
  cwd?: string;
  env?: Environment;
  task?: TaskCall;
  /** What a task runs, in place of `run`. */
  calls?: CiCall[];
  /** A script's `$0`, `$1` and so on. */
  parameters?: string[];
  /** Words that must stay in front of the command, such as `bundle exec`. */
  launcher?: string[];
  /** Its failure is ignored. */
  isAdvisory?: boolean;
  /** The wrapper does nothing but this, and installs nothing. */
  isTransparent?: boolean;
  /** It is a pre-commit hook, which fails if it changes a file. */
  hook?: Pick<CiCommand, 'files' | 'repo'>;
}

/** Gives `undefined` for a command line that it cannot follow. */
export type Follower = (argv: readonly string[], place: CiPlace) => CiCall[] | undefined;

export interface JobStep {
  /** As the person wrote it. */
  text: string;
  name?: string;
  call?: CiCall;
  /** Why it is not followed. */
  skipped?: { reason: NotRunReason; detail?: string };
}

export interface CiJob {
  file: string;
  name?: string;
  steps: JobStep[];
  /** The services that CI starts beside it. */
  services?: string[];
  /** It is a further entry of a matrix, and counts only for the tools that the first does not run. */
  isVariant?: boolean;
}

export function readAt({ tree, cwd }: CiPlace, path: string): string | undefined {
  return tree.read(posix.join(cwd, path));
}

/** The path from the root, which starts with `..` if it is outside. */
export function resolveIn(cwd: string, path: string): string {
  return posix.relative(CHECKOUT, posix.resolve(CHECKOUT, cwd, path)) || '.';
}

export function hasFolder({ paths }: Folder, folder: string): boolean {
  return folder === '.' || paths.some((path) => path.startsWith(`${folder}/`));
}

/** The nearest file of one of these names, in this folder or above it, from the root. */
export function findAbove(place: CiPlace, names: readonly string[]): string | undefined {
  const { tree, cwd } = place;
  const found = names.map((name) => posix.join(cwd, name)).find((path) => tree.paths.includes(path));
  return found ?? (cwd === '.' ? undefined : findAbove({ ...place, cwd: posix.dirname(cwd) }, names));
}

export interface Arguments {
  operands: string[];
  /** The values of each option that matches. A switch has the empty one. */
  values(option: RegExp): string[];
  /** What follows `--`, or with `stopsAtOperand` the first operand and all after it. */
  rest: string[];
}

/** `takesValue` matches the options whose value may be the next word. */
export function parseArguments(
  args: readonly string[],
  takesValue: RegExp,
  { stopsAtOperand = false } = {},
): Arguments {
  const options: [name: string, value: string][] = [];
  const operands: string[] = [];
  const rest = [...args];
  for (let word = rest.shift(); word !== undefined && word !== '--'; word = rest.shift()) {
    const [, name, value] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name) options.push([name, value ?? (takesValue.test(name) ? (rest.shift() ?? '') : '')]);
    else if (!stopsAtOperand) operands.push(word);
    else {
      rest.unshift(word);
      break;
    }
  }
  const values = (option: RegExp): string[] =>
    options.flatMap(([name, value]) => (option.test(name) ? value : []));
  return { operands, values, rest };
}

export function quoteWords(words: readonly string[], globs: readonly string[] = []): string {
  return words.map((word) => (globs.includes(word) ? word : shellWord(word))).join(' ');
}

export function asList(value: unknown): unknown[] {
  return value === undefined || value === null ? [] : [value].flat(Number.POSITIVE_INFINITY);
}

/** A table of scalars, as text. */
export function toVariables(table: unknown): Environment {
  return Object.fromEntries(
    Object.entries(tableAt(table, [])).map(([name, value]) => [name, String(value ?? '')]),
  );
}

/** A file that is missing or broken reads as empty, so what it would define is unknown. */
export function parseTable(text: string | undefined, parse: (text: string) => unknown): SettingsTable {
  try {
    return tableAt(parse(text ?? ''), []);
  } catch {
    return {};
  }
}

export function matchesPattern(pattern: string, text: string): boolean {
  try {
    return new RegExp(pattern).test(text);
  } catch {
    return false;
  }
}
