import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Check } from '../../core/check.ts';
import type { CommandTrace, Task, TaskLookup } from '../../ecosystems/ecosystem.ts';
import { collect } from '../../ecosystems/index.ts';
import { SOUNDS_LIKE_A_CHECK } from '../../ecosystems/paths.ts';
import { splitCommands } from '../../syntax/shell.ts';
import { parseInvocation } from './invocation.ts';
import { findLiterals, isImported } from './literals.ts';

export interface TracedTree {
  read(path: string): string | undefined;
  listPaths(): readonly string[];
  /** Where the workspace is, for a command that names its files in full. */
  root?: string;
}

interface TracePlace {
  /** Where a relative path may start, the likeliest first. */
  folders: string[];
  /** Whether the caller looks at the output, as it would at the product's. */
  isCaptured?: boolean;
}

const TASK_FILES = new Map(collect(({ commands }) => Object.entries(commands?.taskFiles ?? {})));
/** A file comes before a folder of the same name. */
const ENDINGS = ['', ...collect(({ commands }) => commands?.moduleEndings)].sort(
  (a, b) => a.indexOf('/') - b.indexOf('/'),
);
const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|dist)\//;
const ENTRY_POINT = /(?:^|\/)(?:cli|main|index|app|server|__main__)(?:\.\w+)?$/;
const RUNS_TESTS = new RegExp(
  `--test\\b|\\b(?:${collect(({ commands }) => commands?.testCommands).join('|')})\\b`,
);
export const TOOLING_FOLDER = /^(?:.*\/)?(?:\.?ci|\.github|scripts?|tools?|tooling|hack|qa)\//;

/** The script's own folder, or the repository's, however a script works that out. */
const OWN_FOLDER =
  /\$\((?:dirname|pwd|realpath|readlink|git rev-parse|cd [^()]*pwd)\b[^()]*\)|`(?:dirname|pwd)\b[^`]*`|\$\{(?:0|BASH_SOURCE\S{0,3})%\/\*\}/g;
const STARTS_A_PROCESS =
  /\b(?:spawn|exec|fork|run|call|check_call|check_output|[pP]open|system|Command|sh)(?:a|File|Sync|FileSync|_path)?\s*\(((?:[^()]|\([^()]*\))*)\)/g;
const MOST_EXPANSIONS = 200;

/** A check may run the product too, which is not its own judge. */
export function traceCheck(check: Check, tree: TracedTree): CommandTrace {
  const tracer = new Tracer(tree, true);
  const place = { folders: [check.cwd] };
  if (check.use === 'script') tracer.addFile(posix.normalize(check.name), place);
  tracer.traceWords([...(check.run ?? [check.use]), ...check.args], place);
  tracer.traceTasks(collect(({ commands }) => commands?.findCheckTasks?.(check, tree.read)));
  return tracer.trace;
}

export function traceCommand(words: readonly string[], tree: TracedTree): CommandTrace {
  const tracer = new Tracer(tree, false);
  tracer.traceWords(words, { folders: ['.'] });
  return tracer.trace;
}

export function isShellScript(path: string, text: string): boolean {
  return text.startsWith('#!')
    ? /^.*sh\b/.test(text)
    : /^(?:\.(?:ba|z)?sh|\.bats)?$/.test(posix.extname(path));
}

class Tracer {
  readonly trace: CommandTrace = {
    files: new Set(),
    taskFiles: new Map(),
    commands: new Set(),
    words: new Set(),
    called: [],
  };
  readonly #tree: TracedTree;
  readonly #sparesProduct: boolean;
  readonly #variables = new Map<string, string[]>();
  readonly #traced = new Set<string>();

  constructor(tree: TracedTree, sparesProduct: boolean) {
    this.#tree = tree;
    this.#sparesProduct = sparesProduct;
  }

  traceWords(words: readonly string[], place: TracePlace): void {
    const { program, args, files, scripts } = parseInvocation(words);
    for (const word of [program, ...words]) this.trace.words.add(word);
    for (const path of files.flatMap((name) => this.#resolve(name, place)))
      if (!this.#isProduct(path, place)) this.addFile(path, place, /sh$|^source$|^\.$/.test(program));
    for (const script of scripts) this.#traceScript(script, place);

    const lookup: TaskLookup = {
      read: this.#tree.read,
      locate: (word) => this.#locate(word, place),
      resolve: (word, folder) => this.#resolve(word, folder === undefined ? place : { folders: [folder] }),
    };
    this.traceTasks(collect(({ commands }) => commands?.findTasks?.(program, args, lookup)));
    for (const path of TASK_FILES.get(program)?.flatMap((name) => this.#resolve(name, place)) ?? []) {
      this.addFile(path, place);
      this.#traceScript(
        this.#tree.read(path)?.replace(/^[ \t]*(?:- |@)?(?:(?:cmd:|commands ?=) *)?/gm, '') ?? '',
        place,
      );
    }
  }

  addFile(path: string, { folders }: TracePlace, isShell = false): void {
    if (this.trace.files.has(path)) return;
    this.trace.files.add(path);
    const text = this.#tree.read(path);
    if (text === undefined || text.includes('\0')) return;
    const place = { folders: [...new Set([...folders, posix.dirname(path), '.'])] };
    const linked = posix.join(posix.dirname(path), text);
    if (!text.includes('\n') && this.#tree.read(linked) !== undefined) this.addFile(linked, place, isShell);
    else if (isShell || isShellScript(path, text)) this.#traceScript(text, place);
    else this.#traceProgram(path, text, place);
  }

  traceTasks(tasks: readonly Task[]): void {
    for (const { runner, files, folder, scripts, called = [] } of tasks) {
      this.trace.called.push(...called);
      for (const file of files) this.trace.taskFiles.set(file, runner);
      for (const script of scripts) {
        this.trace.commands.add(script);
        this.#traceScript(script, { folders: [folder] });
      }
    }
  }

  #traceScript(script: string, start: TracePlace): void {
    const key = `${start.folders[0]}\0${script}`;
    if (this.#traced.has(key)) return;
    this.#traced.add(key);
    let { folders } = start;
    const plain = script
      .replace(OWN_FOLDER, '.')
      .replace(OWN_FOLDER, '.')
      .replace(/\$\{\w+:?[-=]([^{}]*)\}/g, '$1');
    for (const command of splitCommands(plain)) {
      const isCaptured =
        start.isCaptured || command.isCaptured || command.outputs.some((path) => path !== '/dev/null');
      for (const words of this.#expand(command.words)) {
        const { program, args } = parseInvocation(words);
        const target = /^(?:cd|pushd)$/.test(program) ? args.at(-1) : undefined;
        // Whether a `cd` still holds for a later command is not worked out, so each folder stays possible.
        if (target) folders = [...new Set([...this.#locate(target, { folders }), ...folders])].slice(0, 20);
        this.#assign(words);
        this.traceWords(words, { folders, isCaptured });
        if (/sh$/.test(program)) this.#traceScript(command.input, { folders, isCaptured });
      }
    }
  }

  /** A script in another language: the processes that it starts, and the helpers that it imports. */
  #traceProgram(path: string, source: string, { folders }: TracePlace): void {
    const place = { folders, isCaptured: true };
    const literals = findLiterals(source);
    for (const [, call = ''] of source.matchAll(STARTS_A_PROCESS)) {
      const words = findLiterals(call).map(({ text }) => text);
      this.traceWords(/execPath|executable/.test(call) ? ['python', ...words] : words, place);
      this.#traceScript(words[0] ?? '', place);
    }
    for (const { text } of literals)
      if (/\.(?:ba)?sh$/.test(text)) this.traceWords(['sh', text], { folders });

    const relative = literals.flatMap((each) =>
      isImported(source, each) && each.text.startsWith('.') ? each.text : [],
    );
    const modules = collect(({ commands }) => commands?.findImports?.(source));
    const home = posix.dirname(path);
    const imports = [
      ...relative.flatMap((name) => this.#resolve(name, { folders: [home] })),
      ...modules.flatMap((name) => this.#resolve(name, place)),
    ];
    for (const helper of imports.filter((each) => this.#tree.read(each) !== undefined)) {
      const isSibling = posix.dirname(helper) === home && SOUNDS_LIKE_A_CHECK.test(posix.basename(helper));
      if (!this.#sparesProduct || isSibling || (TOOLING_FOLDER.test(helper) && !PRODUCT_FOLDER.test(helper)))
        this.addFile(helper, place);
    }
  }

  #assign(words: readonly string[]): void {
    const loop = words.indexOf('for');
    if (loop >= 0 && words[loop + 2] === 'in')
      this.#variables.set(words[loop + 1] ?? '', words.slice(loop + 3));
    for (const word of words) {
      const [, name, value] = /^(\w+)=(.+)$/s.exec(word) ?? [];
      if (name && value) this.#variables.set(name, [value]);
    }
  }

  /** One command for each value that its variables may have. */
  #expand(words: readonly string[]): string[][] {
    let commands = [[...words]];
    for (const name of new Set(words.join(' ').match(/\$\{\w+\}/g))) {
      const values = this.#variables.get(name.slice(2, -1)) ?? [name];
      // A value with blanks is one word if the variable was quoted, and several if not.
      const fill = (command: string[], value: string): string[][] => [
        command.map((word) => word.replaceAll(name, () => value)),
        ...(value.includes(' ') && command.includes(name)
          ? [command.flatMap((word) => (word === name ? value.split(' ') : word))]
          : []),
      ];
      commands = commands
        .flatMap((command) => values.flatMap((value) => fill(command, value)))
        .slice(0, MOST_EXPANSIONS);
    }
    return commands;
  }

  /** The paths in the tree that a word may mean. A folder in a variable that is not known may be any of the place's. */
  #locate(word: string, { folders }: TracePlace): string[] {
    const { root } = this.#tree;
    if (word.startsWith('/')) return root && word.startsWith(`${root}/`) ? [posix.relative(root, word)] : [];
    const name = word.replace(/^\$\{\w+\}(?=\/|$)/, '.');
    const starts = name === word ? folders : [...folders, '.'];
    return [...new Set(starts.map((folder) => posix.join(folder, name)))].filter(
      (path) => !/^\.\.(?:\/|$)/.test(path),
    );
  }

  /** The files that a word names. Where there is none, a change could put one in any of its places. */
  #resolve(word: string, place: TracePlace): string[] {
    const paths = word === '' ? [] : this.#locate(word, place);
    const existing = paths.flatMap(
      (path) =>
        ENDINGS.map((ending) => path + ending).find((each) => this.#tree.read(each) !== undefined) ?? [],
    );
    if (existing.length > 0) return existing;
    const globs = paths.filter((path) => /[*?]/.test(path));
    if (globs.length === 0) return paths;
    const isMatch = picomatch(globs);
    return this.#tree.listPaths().filter((path) => isMatch(path));
  }

  #isProduct(path: string, { folders, isCaptured }: TracePlace): boolean {
    if (!this.#sparesProduct || !PRODUCT_FOLDER.test(path) || SOUNDS_LIKE_A_CHECK.test(path)) return false;
    if (/(?:^|\/)dist\//.test(path)) return true;
    if (RUNS_TESTS.test(this.#tree.read(path) ?? '')) return false;
    if (isCaptured) return true;

    const shipped = (folder: string): string[] =>
      collect(({ commands }) => commands?.findEntryPoints?.(folder, this.#tree.read));
    return ENTRY_POINT.test(path) || folders.flatMap(shipped).includes(path);
  }
}
