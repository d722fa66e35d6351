import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import picomatch from 'picomatch';
import type { Check } from '../../core/check.ts';
import { isTable, tableAt } from '../../ecosystems/merge.ts';
import { splitCommands } from '../../syntax/shell.ts';
import { type Invocation, readInvocation, SOUNDS_LIKE_A_CHECK } from './invocation.ts';
import { findLiterals, isImported } from './literals.ts';
import { findRecipes, listIncludes } from './recipes.ts';
import { calls, entryScripts } from './scripts.ts';
import { isOwnCommand, topicsOf } from './topics.ts';

/** What a command comes to run in one tree, as scripts, package scripts and make call each other. */
export interface Reach {
  /** The scripts, less those that are the product. */
  files: Set<string>;
  /** The `package.json` files and the Makefiles that it takes commands from. */
  manifests: Set<string>;
  makefiles: Set<string>;
  /** Those commands. */
  commands: Set<string>;
  /** Every word of every command. */
  words: Set<string>;
  /** Words that were handed to a package manager, and may name a script. */
  called: string[];
}

export interface Tree {
  read(path: string): string | undefined;
  listPaths(): readonly string[];
  /** Where the workspace is, for a command that names its files in full. */
  root?: string;
}

interface Place {
  /** Where a relative path may start, the likeliest first. */
  folders: string[];
  /** Whether the caller looks at the output, as it would at the product's. */
  isCaptured?: boolean;
}

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const TASK_FILES = new Map([
  ['just', ['justfile', 'Justfile', '.justfile']],
  ['task', ['Taskfile.yml', 'Taskfile.yaml']],
  ['tox', ['tox.ini']],
  ['nox', ['noxfile.py']],
  ['rake', ['Rakefile']],
]);
const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|concurrently)$/;
const RUN_BY_SCRIPTS = ['javascript', 'tsc', 'eslint', 'biome'] as const;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.py', '.rb', '/index.js', '/__main__.py', '/__init__.py'];

const PRODUCT_FOLDER = /(?:^|\/)(?:src|lib|dist)\//;
const ENTRY_POINT = /(?:^|\/)(?:cli|main|index|app|server|__main__)(?:\.\w+)?$/;
const RUNS_TESTS =
  /--test\b|\b(?:pytest|unittest|vitest|jest|mocha|ctest|node:test|(?:npm|pnpm|yarn|go|cargo|make)(?: run)? test)\b/;
export const TOOLING_FOLDER = /^(?:.*\/)?(?:\.?ci|\.github|scripts?|tools?|tooling|hack|qa)\//;

/** The script's own folder, or the repository's, however a script works that out. */
const OWN_FOLDER =
  /\$\((?:dirname|pwd|realpath|readlink|git rev-parse|cd [^()]*pwd)\b[^()]*\)|`(?:dirname|pwd)\b[^`]*`|\$\{(?:0|BASH_SOURCE\S{0,3})%\/\*\}/g;
const STARTS_A_PROCESS =
  /\b(?:spawn|exec|fork|run|call|check_call|check_output|[pP]open|system|Command|sh)(?:a|File|Sync|FileSync|_path)?\s*\(((?:[^()]|\([^()]*\))*)\)/g;
const PYTHON_IMPORT = /^[ \t]*(?:from \.?([\w.]*) import (\w+)|import ([\w.]+))/gm;
const MOST_EXPANSIONS = 200;

/** A check may run the product too, which is not its own judge. */
export function traceCheck(check: Check, tree: Tree): Reach {
  const tracer = new Tracer(tree, true);
  const place = { folders: [check.cwd] };
  if (check.use === 'script') tracer.addFile(posix.normalize(check.name), place);
  tracer.traceWords([...(check.run ?? [check.use]), ...check.args], place);
  const topics = topicsOf(check, []);
  if (!isOwnCommand(check) && RUN_BY_SCRIPTS.some((topic) => topics.has(topic)))
    tracer.tracePackage(check.cwd, (scripts) => entryScripts(scripts, check));
  return tracer.reach;
}

export function traceCommand(words: readonly string[], tree: Tree): Reach {
  const tracer = new Tracer(tree, false);
  tracer.traceWords(words, { folders: ['.'] });
  return tracer.reach;
}

export function isShellScript(path: string, text: string): boolean {
  return text.startsWith('#!')
    ? /^.*sh\b/.test(text)
    : /^(?:\.(?:ba|z)?sh|\.bats)?$/.test(posix.extname(path));
}

class Tracer {
  readonly reach: Reach = {
    files: new Set(),
    manifests: new Set(),
    makefiles: new Set(),
    commands: new Set(),
    words: new Set(),
    called: [],
  };
  readonly #tree: Tree;
  readonly #sparesProduct: boolean;
  readonly #variables = new Map<string, string[]>();
  readonly #traced = new Set<string>();

  constructor(tree: Tree, sparesProduct: boolean) {
    this.#tree = tree;
    this.#sparesProduct = sparesProduct;
  }

  traceWords(words: readonly string[], place: Place): void {
    const invocation = readInvocation(words);
    const { program, args, files, scripts } = invocation;
    for (const word of [program, ...words]) this.reach.words.add(word);
    for (const path of files.flatMap((name) => this.#resolve(name, place)))
      if (!this.#isProduct(path, place)) this.addFile(path, place, /sh$|^source$|^\.$/.test(program));
    for (const script of scripts) this.#traceScript(script, place);

    if (/^g?make$/.test(program)) this.#traceMake(invocation, place);
    if (PACKAGE_MANAGER.test(program) || (program === 'node' && args.includes('--run')))
      this.#traceManager(args, place);
    for (const path of TASK_FILES.get(program)?.flatMap((name) => this.#resolve(name, place)) ?? []) {
      this.addFile(path, place);
      this.#traceScript(
        this.#tree.read(path)?.replace(/^[ \t]*(?:- |@)?(?:(?:cmd:|commands ?=) *)?/gm, '') ?? '',
        place,
      );
    }
  }

  addFile(path: string, { folders }: Place, isShell = false): void {
    if (this.reach.files.has(path)) return;
    this.reach.files.add(path);
    const text = this.#tree.read(path);
    if (text === undefined || text.includes('\0')) return;
    const place = { folders: [...new Set([...folders, posix.dirname(path), '.'])] };
    const linked = posix.join(posix.dirname(path), text);
    if (!text.includes('\n') && this.#tree.read(linked) !== undefined) this.addFile(linked, place, isShell);
    else if (isShell || isShellScript(path, text)) this.#traceScript(text, place);
    else this.#traceProgram(path, text, place);
  }

  tracePackage(folder: string, choose: (scripts: Record<string, unknown>) => string[]): void {
    const path = posix.join(folder, 'package.json');
    const scripts = this.#readManifest(path, 'scripts');
    this.reach.manifests.add(path);
    for (const name of choose(scripts).flatMap((each) => [`pre${each}`, each, `post${each}`])) {
      const script = scripts[name];
      if (typeof script !== 'string') continue;
      this.reach.commands.add(script);
      this.#traceScript(script, { folders: [folder] });
    }
  }

  #traceScript(script: string, start: Place): void {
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
        const { program, args } = readInvocation(words);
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
  #traceProgram(path: string, source: string, { folders }: Place): void {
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
    const modules = [...source.matchAll(PYTHON_IMPORT)].flatMap(([, from, name, whole]) =>
      (whole ? [whole] : [from, `${from}.${name}`]).map((module) => `./${module?.replaceAll('.', '/')}.py`),
    );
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

  #traceManager(args: readonly string[], place: Place): void {
    const called = args.map((word) => (word === 't' ? 'test' : word));
    this.reach.called.push(...called);
    const folder = findOption(args, /^(?:-[Cw]|--(?:prefix|dir|cwd|workspace|filter))$/);
    const isEverywhere = args.some((word) => /^(?:-r|-ws|--recursive|-?-?workspaces?|--filter)$/.test(word));
    const manifests = this.#resolve(
      isEverywhere ? '**/package.json' : `${folder ?? '.'}/package.json`,
      place,
    );
    for (const path of manifests)
      this.tracePackage(posix.dirname(path), (scripts) =>
        Object.keys(scripts).filter((name) => called.some((word) => calls(word, name))),
      );
  }

  #traceMake({ args }: Invocation, place: Place): void {
    const [directory, file] = [
      findOption(args, /^(?:-C|--directory)$/),
      findOption(args, /^(?:-f|--(?:make)?file)$/),
    ];
    const goals = args.filter(
      (word, at) =>
        !/^-|=|^\d+$/.test(word) && !/^(?:-[Cf]|--directory|--(?:make)?file)$/.test(args[at - 1] ?? ''),
    );
    for (const folder of this.#locate(directory ?? '.', place)) {
      const paths = new Set((file ? [file] : MAKEFILES).map((name) => posix.join(folder, name)));
      const texts: string[] = [];
      for (const path of paths) {
        const text = this.#tree.read(path) ?? '';
        this.reach.makefiles.add(path);
        texts.push(text);
        for (const name of listIncludes(text))
          for (const included of this.#resolve(name, { folders: [folder] })) paths.add(included);
      }
      for (const recipe of findRecipes(goals, texts.join('\n'))) {
        this.reach.commands.add(recipe);
        this.#traceScript(recipe, { folders: [folder] });
      }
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
  #locate(word: string, { folders }: Place): string[] {
    const { root } = this.#tree;
    if (word.startsWith('/')) return root && word.startsWith(`${root}/`) ? [posix.relative(root, word)] : [];
    const name = word.replace(/^\$\{\w+\}(?=\/|$)/, '.');
    const starts = name === word ? folders : [...folders, '.'];
    return [...new Set(starts.map((folder) => posix.join(folder, name)))].filter(
      (path) => !/^\.\.(?:\/|$)/.test(path),
    );
  }

  /** The files that a word names. Where there is none, a change could put one in any of its places. */
  #resolve(word: string, place: Place): string[] {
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

  #isProduct(path: string, { folders, isCaptured }: Place): boolean {
    if (!this.#sparesProduct || !PRODUCT_FOLDER.test(path) || SOUNDS_LIKE_A_CHECK.test(path)) return false;
    if (/(?:^|\/)dist\//.test(path)) return true;
    if (RUNS_TESTS.test(this.#tree.read(path) ?? '')) return false;
    if (isCaptured) return true;
    return (
      ENTRY_POINT.test(path) ||
      folders.some((folder) =>
        Object.values(this.#readManifest(posix.join(folder, 'package.json'), 'bin')).some(
          (bin) => posix.join(folder, String(bin)) === path,
        ),
      )
    );
  }

  #readManifest(path: string, key: string): Record<string, unknown> {
    const manifest: unknown = parseJsonc(this.#tree.read(path) ?? '');
    if (!isTable(manifest)) return {};
    return typeof manifest[key] === 'string' ? { [key]: manifest[key] } : tableAt(manifest, [key]);
  }
}

function findOption(args: readonly string[], flag: RegExp): string | undefined {
  return args.find((_, at) => flag.test(args[at - 1] ?? ''));
}
