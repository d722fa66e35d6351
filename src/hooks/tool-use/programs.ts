import { basename } from 'node:path';

export interface ProgramCall {
  program: string;
  args: string[];
}

const KEYWORDS = new Set('! { if then elif else while until do'.split(' '));
const ASSIGNMENT = /^\w+=/;

/** Programs that start the program named after them, each with its options that take a value. */
const WRAPPERS = new Map<string, string[]>([
  ...'command builtin exec nohup time node bunx pnpx corepack'
    .split(' ')
    .map((name): [string, string[]] => [name, []]),
  ['env', ['-u', '-C']],
  ['sudo', ['-u', '-g']],
  ['nice', ['-n']],
  ['timeout', ['-s', '-k']],
  ['xargs', ['-I', '-n', '-P', '-L', '-d']],
  ['npx', ['-p', '--package']],
]);
const PACKAGE_MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);
const MANAGER_VERBS = new Set(['exec', 'x', 'dlx', 'run']);

/** The program that a command really starts, behind keywords, assignments and wrappers. */
export function unwrapCommand(words: readonly string[]): ProgramCall {
  const start = words.findIndex((word) => !KEYWORDS.has(word) && !ASSIGNMENT.test(word));
  const [first = '', ...args] = start < 0 ? [] : words.slice(start);
  const program = basename(first).replace(/@.*|\.cjs$/, '');
  const valued = WRAPPERS.get(program);
  if (valued) return unwrapCommand(afterOptions(args, valued).slice(program === 'timeout' ? 1 : 0));
  if (!PACKAGE_MANAGERS.has(program)) return { program, args };

  const [verb = '', ...rest] = afterOptions(args, []);
  if (verb === 'b3ubot') return { program: verb, args: rest };
  return MANAGER_VERBS.has(verb) ? unwrapCommand(afterOptions(rest, [])) : { program, args };
}

/** The arguments from the first that is neither an option nor the value of one in `valued`. */
export function afterOptions(args: readonly string[], valued: readonly string[]): string[] {
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !valued.includes(args[index - 1] ?? ''));
  return at < 0 ? [] : args.slice(at);
}

export function listOperands(args: readonly string[]): string[] {
  return args.filter((arg) => !arg.startsWith('-'));
}

/** The paths that an everyday file tool would remove, with all that is under them. */
export function removedBy({ program, args }: ProgramCall): string[] {
  if (['rm', 'unlink', 'shred', 'trash'].includes(program)) return listOperands(args);
  return program === 'mv' ? listOperands(args).slice(0, -1) : [];
}

/** The files that it would write. */
export function writtenBy({ program, args }: ProgramCall): string[] {
  const operands = listOperands(args);
  if (['tee', 'truncate'].includes(program)) return operands;
  if (['sed', 'gsed', 'perl'].includes(program)) return args.some(isInPlace) ? operands : [];
  if (program === 'dd') return args.flatMap((arg) => /^of=(.+)/.exec(arg)?.[1] ?? []);
  if (!['cp', 'mv', 'ln', 'install', 'rsync'].includes(program)) return [];
  // The last operand may be a file or a folder.
  const target = operands.pop();
  return target ? [target, ...operands.map((source) => `${target}/${basename(source)}`)] : [];
}

function isInPlace(arg: string): boolean {
  return /^(?:-[a-z0-9E]*i|--in-place)/.test(arg);
}

/** These write nothing, or only what `writtenBy` and `removedBy` name. */
const PREDICTABLE = new Set(
  `cd pushd popd pwd ls cat head tail less grep egrep rg ag fd wc sort uniq cut tr diff cmp stat file du df tree nl jq echo printf
  true false test [ : which type date sleep export set fi done for } basename dirname realpath mkdir sed gsed tee rm unlink mv cp ln`.split(
    /\s+/,
  ),
);

export function isPredictable({ program, args }: ProgramCall): boolean {
  if (program === 'find') return !args.some((arg) => /^-(?:exec|ok|delete|fprint)/.test(arg));
  // With no operands of its own, it gets its files from `xargs` or a variable.
  const isFed =
    /^(?:g?sed|rm|mv|cp)$/.test(program) &&
    (args.includes('') ||
      (program === 'rm'
        ? listOperands(args).length === 0
        : args.some(isInPlace) && listOperands(args).length < 2));
  return (program === '' || PREDICTABLE.has(program)) && !isFed;
}

export function isInstaller({ program, args }: ProgramCall): boolean {
  const isManager =
    /^(?:npm|pnpm|yarn|bun|pip[\d.]*|python[\d.]*|uv|poetry|pdm|pipenv|conda|cargo|go|bundle)$/.test(program);
  return (
    isManager &&
    (args.length === 0 ||
      args.some((arg) => /^(?:i|ci|install|add|sync|update|upgrade|rebuild|get|tidy)$/.test(arg)))
  );
}
