import { resolve } from 'node:path';
import { shellWord } from '../../core/text.ts';
import { splitScript, type Variables } from '../../syntax/shell.ts';
import type { Payload } from '../protocol.ts';
import {
  afterOptions,
  isInstaller,
  isPredictable,
  listOperands,
  type ProgramCall,
  removedBy,
  unwrapCommand,
  writtenBy,
} from './programs.ts';

/** Something that a tool call sets out to do. Paths are absolute, and may be globs. */
export type Intent =
  | { kind: 'write'; path: string; text: string }
  | { kind: 'remove'; path: string }
  /** A command that only reads, or one that may write anything. */
  | { kind: 'look'; folder: string }
  | { kind: 'execute'; folder: string; installs?: boolean; git?: GitEffect }
  | { kind: 'discard'; folder: string; verb: string; takesIgnored: boolean }
  /** `after` is what the same command does first. */
  | { kind: 'push'; folder: string; refs: string[] | 'all'; after: GitEffect[] }
  /** `b3ubot run`, which ratifies a unit that is not yet ratified. */
  | { kind: 'run'; folder: string; typed: string }
  | { kind: 'decide'; does: string; typed: string };

type GitEffect = 'add' | 'commit' | 'change';

const SHELL_TOOLS = /^(?:bash|shell|run_shell_command|exec_command)$/i;
const WRITING_TOOLS = /write|edit|replace|delete/i;
/** Beyond any real one. Without it, thousands of `cd`s take quadratic time. */
const LONGEST_FOLDER = 1024;
const MOST_PATH_ARGUMENTS = 8;
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash', 'ksh']);
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm;

export function parseIntents({ name, input }: Payload['tool'], cwd: string, variables: Variables): Intent[] {
  const field = (...keys: string[]): string =>
    keys.map((key) => input[key]).find((value) => typeof value === 'string') ?? '';
  if (name === 'apply_patch') return patchIntents(field('command', 'input'), cwd);
  if (SHELL_TOOLS.test(name)) {
    const folder = resolve(cwd, field('workdir', 'dir_path', 'working_directory', 'cwd'));
    const argv = Array.isArray(input.command) && input.command.map(String).map(shellWord).join(' ');
    return withEffectsBeforePush(scriptIntents(argv || field('command', 'cmd'), folder, variables));
  }
  const path = field('file_path', 'notebook_path', 'path');
  if (!WRITING_TOOLS.test(name) || path === '') return [];
  return [{ kind: 'write', path: resolve(cwd, path), text: JSON.stringify(input) }];
}

function patchIntents(patch: string, folder: string): Intent[] {
  return [...patch.matchAll(PATCHED_FILE)].map(([, path = '']) => ({
    kind: 'write',
    path: resolve(folder, path.trim()),
    text: patch,
  }));
}

function scriptIntents(script: string, start: string, variables: Variables): Intent[] {
  const outerFolders: string[] = [];
  let folder = start;
  const locate = (path: string): string => resolve(folder, path.replace(/^~(?=\/|$)/, variables.HOME ?? '~'));

  return splitScript(script, { ...variables, PWD: '.' }).flatMap((part): Intent[] => {
    if (part === '(') outerFolders.push(folder);
    if (part === ')') folder = outerFolders.pop() ?? folder;
    if (typeof part === 'string') return [];

    const invocation = unwrapCommand(part.words);
    const { program, args } = invocation;
    const paths = (list: string[]): string[] => list.filter(Boolean).map(locate);
    const files = [
      ...paths([...part.outputs, ...writtenBy(invocation)]).map(
        (path): Intent => ({ kind: 'write', path, text: script }),
      ),
      ...paths(removedBy(invocation)).map((path): Intent => ({ kind: 'remove', path })),
    ];
    if (program === 'cd' || program === 'pushd') {
      const target = args[0] === '-' ? start : locate(listOperands(args)[0] ?? '~');
      if (target.length <= LONGEST_FOLDER) folder = target;
    }
    if (program === 'git') return [...files, ...gitIntents(args, folder)];
    if (program === 'b3ubot') return [...files, ...ownIntents(args, folder)];
    if (program === 'apply_patch') return patchIntents(args[0] ?? part.input, folder);
    const inner = innerScript(invocation, part.input);
    if (inner) return [...files, ...scriptIntents(inner, folder, variables)];
    if (isPredictable(invocation)) return [...files, { kind: 'look', folder }];
    // A program may be pointed at another checkout, as by `--prefix` or the path of a script.
    const others = args
      .filter((arg) => /^(?:--[\w-]+=)?[\w~./@-]*\/[\w./@-]*$/.test(arg))
      .slice(0, MOST_PATH_ARGUMENTS);
    const folders = [folder, ...paths(others.map((arg) => arg.replace(/^--[\w-]+=/, '')))];
    return [
      ...files,
      ...folders.map(
        (each): Intent => ({ kind: 'execute', folder: each, installs: isInstaller(invocation) }),
      ),
    ];
  });
}

function innerScript({ program, args }: ProgramCall, input: string): string | undefined {
  if (program === 'eval') return args.join(' ');
  if (!SHELLS.has(program)) return undefined;
  return args.some((arg) => /^-[a-z]*c[a-z]*$/.test(arg)) ? afterOptions(args, ['-o'])[0] : input;
}

const GIT_LOOKS =
  /^(?:|status|log|diff|show|blame|grep|branch|tag|remote|fetch|config|describe|reflog|shortlog|merge-base|cat-file|(?:ls|rev)-\w+)$/;
const GIT_CHANGES_HEAD = /^(?:pull|merge|rebase|cherry-pick|revert|reset|am)$/;
const GIT_DISCARDS =
  /^(?:clean|restore|checkout(?! -b )|stash(?! (?:pop|apply|drop))|reset .*--(?:hard|merge)|(?:switch|rm|checkout) (?:.* )?(?:-\w*f\b|--force|--discard-changes)|(?:merge|rebase|cherry-pick) --(?:abort|skip))/;

function gitIntents(args: string[], start: string): Intent[] {
  const rest = afterOptions(args, ['-C', '-c', '--git-dir', '--work-tree', '--namespace']);
  const options = args.slice(0, args.length - rest.length);
  const folder = resolve(start, ...options.filter((_, index) => options[index - 1] === '-C'));
  const [verb = '', ...own] = rest;
  if (['--help', '-h', '--dry-run'].includes(own[0] ?? '')) return [];
  if (verb === 'push') return [{ kind: 'push', folder, refs: listPushedRefs(own), after: [] }];
  if (GIT_LOOKS.test(verb) || (verb === 'stash' && /^(?:list|show)$/.test(own[0] ?? '')))
    return [{ kind: 'look', folder }];
  const removed = own.includes('--cached') ? [] : removedBy({ program: verb, args: own });
  const git = verb === 'add' || verb === 'commit' ? verb : GIT_CHANGES_HEAD.test(verb) ? 'change' : undefined;
  const takesIgnored =
    (verb === 'clean' && own.some((arg) => /^-\w*x/i.test(arg))) ||
    own.some((arg) => /^(?:--all|-a)$/.test(arg));
  return [
    ...removed.map((path): Intent => ({ kind: 'remove', path: resolve(folder, path) })),
    ...(GIT_DISCARDS.test([verb, ...own].join(' '))
      ? [{ kind: 'discard', folder, verb, takesIgnored } as const]
      : []),
    { kind: 'execute', folder, git },
  ];
}

/** The sources of a push's refspecs. A deletion has none. */
function listPushedRefs(args: readonly string[]): string[] | 'all' {
  if (args.some((arg) => /^--(?:all|branches|mirror)$/.test(arg))) return 'all';
  if (args.some((arg) => /^(?:-d|--delete|-n|--dry-run)$/.test(arg))) return [];
  const refspecs = listOperands(
    args.filter((_, at) => !/^(?:-o|--push-option)$/.test(args[at - 1] ?? '')),
  ).slice(1);
  return refspecs.length > 0
    ? refspecs.flatMap((refspec) => refspec.replace(/^\+|:.*/g, '') || [])
    : ['HEAD'];
}

function withEffectsBeforePush(intents: readonly Intent[]): Intent[] {
  const effects = new Set<GitEffect>();
  let hasEdited = false;
  return intents.map((intent) => {
    if ('path' in intent && !/^\/(?:dev|tmp)\/[^/]*$/.test(intent.path)) hasEdited = true;
    if (intent.kind === 'execute' && intent.git)
      effects.add(intent.git === 'commit' && hasEdited ? 'change' : intent.git);
    return intent.kind === 'push' ? { ...intent, after: [...effects] } : intent;
  });
}

function ownIntents(args: string[], folder: string): Intent[] {
  if (args.includes('--help') || args.includes('-h')) return [];
  const typed = ['b3ubot', ...args].map(shellWord).join(' ');
  const does = personalDecision(args);
  if (does) return [{ kind: 'decide', does, typed }];
  return listOperands(args)[0] === 'run' ? [{ kind: 'run', folder, typed }] : [];
}

/** The decisions that are a person's: a command, a flag, or the two together. */
const PERSONAL: readonly { command?: string; flag?: string; does: string }[] = [
  { command: 'accept', does: 'accepts weakened tests' },
  { flag: '--accept-test-changes', does: 'accepts weakened tests' },
  { command: 'ratify', does: 'approves the plan' },
  { command: 'draft', flag: '--amend', does: 'reopens a ratified plan' },
  { command: 'close', flag: '--abandon', does: 'gives a unit up' },
  { flag: '--inherited allow', does: 'waives failures' },
  { command: 'review', flag: '--override', does: 'overrides the review' },
  { command: 'review', flag: '--again', does: "lifts the review's ceiling" },
  { command: 'review', flag: '--provider', does: 'chooses the reviewer' },
  { command: 'hook uninstall', does: 'takes the hooks away' },
  { command: 'hook prompt', does: 'stands for a message from the person' },
  { command: 'hook stop', does: 'stands for the end of a turn' },
];

/** What these arguments of b3ubot would decide in a person's place, if anything. */
function personalDecision(args: readonly string[]): string | undefined {
  const words = args.flatMap((arg) => (arg.startsWith('--') ? arg.split('=') : arg));
  const startsWith = (list: readonly string[], phrase: string, at = 0): boolean =>
    phrase.split(' ').every((word, index) => list[at + index] === word);
  return PERSONAL.find(
    ({ command, flag }) =>
      (!command || startsWith(listOperands(args), command)) &&
      (!flag || words.some((_, at) => startsWith(words, flag, at))),
  )?.does;
}
