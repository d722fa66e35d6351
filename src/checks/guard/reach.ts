import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { executedBy, isShellScript } from './executed.ts';
import { reachedScripts, wordsOf } from './scripts.ts';
import type { SideQuestion } from './side-question.ts';

const MAKEFILES = ['GNUmakefile', 'makefile', 'Makefile'];
const MAKE = /(?:(?<![\w./-])make\b|\$[({]MAKE[)}])([^;&|\n]*)/g;
const PACKAGE_MANAGER = /\b(?:npm|pnpm|yarn|bun|run-[sp]|turbo|node --run)\b([^;&|\n]*)/g;
/** Not one that builds a file, which has to follow the source. */
const PHONY_RULE = /^(\w[\w -]*)::?(?!=)([^;\n]*);?(.*(?:\n(?:\t.*|\r?$))*)/gm;

/** What a check comes to run in the reference tree, as package scripts, shell scripts and make call each other. */
export interface Reach {
  /** The package's scripts, and the recipes. */
  commands: string[];
  /** Words that were handed to a package manager, and may name a script. */
  called: string[];
  runsMake: boolean;
}

export interface Manifest {
  scripts?: Record<string, unknown>;
  jest?: unknown;
  mocha?: unknown;
  ava?: unknown;
}

export function reachOf(question: SideQuestion): Reach {
  const { check, before } = question;
  const read = (name: string): string => before(posix.join(check.cwd, name)) ?? '';
  const scripts = manifestOf(question)?.scripts ?? {};
  const commands = new Set<string>();
  const called: string[] = [];
  let runsMake = false;

  const start = check.use === 'script' ? before(posix.normalize(check.name)) : check.run?.join(' ');
  const texts = new Set([start ?? '']);
  for (const text of texts) {
    called.push(...argumentsOf(PACKAGE_MANAGER, text).flat());
    const makes = argumentsOf(MAKE, text);
    runsMake ||= makes.length > 0;
    const recipes = makes.flatMap((words) => recipesFor(words, MAKEFILES.map(read).find(Boolean) ?? ''));
    const reached = reachedScripts(scripts, check, called).map((name) => String(scripts[name] ?? ''));
    for (const command of [...reached, ...recipes]) {
      commands.add(command);
      texts.add(command);
    }
    for (const name of executedBy(text).filter((each) => !/^(?:\.\.)?\//.test(each))) {
      if (isShellScript(name, read(name))) texts.add(read(name));
    }
  }
  return { commands: [...commands], called, runsMake };
}

export function manifestOf({ check, before }: SideQuestion): Manifest | undefined {
  return parseJsonc(before(posix.join(check.cwd, 'package.json')) ?? '');
}

function argumentsOf(program: RegExp, text: string): string[][] {
  return [...text.replace(/(^|\s)#.*/g, '').matchAll(program)].map(([, rest = '']) => wordsOf(rest));
}

/** The recipes of the goals among `words`, or of the first rule, and of all that they depend on. */
function recipesFor(words: readonly string[], makefile: string): string[] {
  const rules = [...makefile.matchAll(PHONY_RULE)].map(([, targets = '', needs = '', recipe = '']) => ({
    targets: wordsOf(targets),
    needs: wordsOf(needs),
    recipe: recipe.replace(/^\s*[@+-]+/gm, ''),
  }));
  const rulesOf = (names: readonly string[]): typeof rules =>
    rules.filter(({ targets }) => targets.some((target) => names.includes(target)));
  const goals = words.filter((word) => !/^-|=|^\d+$/.test(word));
  const reached = new Set(goals.length > 0 ? rulesOf(goals) : rules.slice(0, 1));
  for (const { needs } of reached) for (const rule of rulesOf(needs)) reached.add(rule);
  return [...reached].map(({ recipe }) => recipe);
}
