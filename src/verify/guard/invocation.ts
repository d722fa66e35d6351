import { posix } from 'node:path';
import { collect, firstAnswer } from '../../ecosystems/index.ts';
import { oneOf, toList } from '../../ecosystems/parse.ts';

/** What one command starts. */
export interface ParsedCommand {
  /** Its name, with no folder, once wrappers such as `env` and `uv run` are taken off. */
  program: string;
  args: string[];
  /** The program if it is a path, the script that it interprets, and what its flags load. One may be a glob. */
  files: string[];
  /** Shell scripts that it is given as text. */
  scripts: string[];
}

const SHELL = /^(?:ba|da|z|k|a)?sh$/;
const INTERPRETER = oneOf([
  '(?:ba|da|z|k|a|fi|pw|tcl)?sh',
  'source',
  '\\.',
  ...collect(({ commands }) => commands?.interpreters),
]);
const KEYWORD = /^(?:\w+=.*|then|do|else|if|elif|while|until|[!{])$/s;
const WRAPPER = oneOf([
  ...toList('env exec command time timeout nice nohup xargs xvfb-run'),
  ...collect(({ commands }) => commands?.wrappers),
]);
const TAKES_SCRIPTS = /^(?:eval|concurrently|cross-env-shell)$/;
const LOADING_FLAG =
  /^(?:-[rcpf]|--(?:require|import|loader|config(?:-file)?|project|file|rcfile|(?:test-)?reporter|setupFiles\w*))$/;
/** To these, `-r`, `-p` and `-f` load nothing, and what follows is only worked on. */
const FILE_TOOL = /^(?:\[\[?|test|rm|cp|mv|ln|mkdir|grep|diff|cmp|cat|ls|tar|touch|wc|tail|git|make)$/;
const FLAG_WITH_VALUE = /^(?:-[a-z]*o|-[WXI]|--conditions|--env-file)$/;
const SCRIPT_NAME = /\.(?:[cm]?[jt]s|py|rb|pl|php|(?:ba)?sh)$/;

export function parseInvocation(command: readonly string[]): ParsedCommand {
  const words = command.flatMap((word) => /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? word);
  const [first = '', ...args] = unwrap(words);
  const program = posix.basename(first);
  if (TAKES_SCRIPTS.test(program)) return { program, args, files: [], scripts: args };
  const inline = SHELL.test(program) ? args.findIndex((word) => /^-\w*c$/.test(word)) : -1;
  if (inline >= 0) {
    const [script = '', ...rest] = args.slice(inline + 1);
    return { program, args, files: rest.filter((word) => SCRIPT_NAME.test(word)), scripts: [script] };
  }

  const follows = (flag: RegExp, at: number): boolean => flag.test(args[at - 1] ?? '');
  const loaded = FILE_TOOL.test(program) ? [] : args.filter((_, at) => follows(LOADING_FLAG, at));
  const operands = args.filter(
    (word, at) => !word.startsWith('-') && !follows(LOADING_FLAG, at) && !follows(FLAG_WITH_VALUE, at),
  );
  const own = first.includes('/') || SCRIPT_NAME.test(first) ? [first] : [];
  return {
    program,
    args,
    files: [...own, ...findInterpreted(program, args, operands), ...loaded],
    scripts: [],
  };
}

/** A wrapper's own options are not known, so its command starts at the first word that could be one. */
function unwrap(words: readonly string[]): string[] {
  const start = words.findIndex((word) => !KEYWORD.test(word));
  const [first = '', ...rest] = start < 0 ? [] : words.slice(start);
  const isWrapper = WRAPPER.test(posix.basename(first)) || WRAPPER.test(`${first} ${rest[0]}`);
  if (!isWrapper) return [first, ...rest];
  const interpreter = rest.findIndex((word) => word !== '.' && INTERPRETER.test(posix.basename(word)));
  return unwrap(
    interpreter >= 0
      ? rest.slice(interpreter)
      : rest.filter((word, at) => at >= rest.findIndex(isCommand) && word !== '--'),
  );
}

function isCommand(word: string): boolean {
  return !/^(?:-.*|run|[\d.]+[smh]?)$/.test(word);
}

function findInterpreted(program: string, args: readonly string[], operands: readonly string[]): string[] {
  if (operands.length === 0) return [];
  const known = firstAnswer(({ commands }) => commands?.findScripts?.(program, args, operands));
  const runsIt = INTERPRETER.test(program) && !args.includes('--test') && !args.includes('--check');
  return known ?? (runsIt ? operands.slice(0, 1) : []);
}
