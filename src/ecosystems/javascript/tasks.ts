import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { isOwnCommand } from '../../core/check.ts';
import { splitWords } from '../../syntax/shell.ts';
import type { Task, TaskLookup } from '../ecosystem.ts';
import { findOption, isTable } from '../parse.ts';
import type { Folder } from '../runner.ts';
import { parseManifest } from './project.ts';
import { TEST_SCRIPTS } from './scripts.ts';
import { JAVASCRIPT_TOOLS } from './tools.ts';

type Scripts = Readonly<Record<string, unknown>>;

const PACKAGE_MANAGER = /^(?:npm|pnpm|yarn|bun|run-[sp]|npm-run-all|turbo|concurrently)$/;

/** The scripts that a command has a package manager run. */
export function findPackageScripts(program: string, args: readonly string[], files: TaskLookup): Task[] {
  if (!PACKAGE_MANAGER.test(program) && !(program === 'node' && args.includes('--run'))) return [];
  const called = args.map((word) => (word === 't' ? 'test' : word));
  const folder = findOption(args, /^(?:-[Cw]|--(?:prefix|dir|cwd|workspace|filter))$/) ?? '.';
  const isEverywhere = args.some((word) => /^(?:-r|-ws|--recursive|-?-?workspaces?|--filter)$/.test(word));
  return files.resolve(`${isEverywhere ? '**' : folder}/package.json`).map((path) => ({
    ...packageTask(posix.dirname(path), files.read, (scripts) => calledScripts(scripts, called)),
    called,
  }));
}

export function findCheckScripts(check: Check, read: Folder['read']): Task[] {
  const usesScripts = JAVASCRIPT_TOOLS.some(({ checks }) => checks?.some((name) => name === check.use));
  return usesScripts ? [packageTask(check.cwd, read, (scripts) => entryScripts(scripts, check))] : [];
}

export function findPackageBins(folder: string, read: Folder['read']): string[] {
  const { bin = {} } = parseManifest(read(posix.join(folder, 'package.json')));
  return (isTable(bin) ? Object.values(bin) : [bin]).map((path) => posix.join(folder, String(path)));
}

function packageTask(folder: string, read: Folder['read'], choose: (scripts: Scripts) => string[]): Task {
  const file = posix.join(folder, 'package.json');
  const { scripts } = parseManifest(read(file));
  const names = choose(scripts).flatMap((name) => [`pre${name}`, name, `post${name}`]);
  return { runner: 'npm', files: [file], folder, scripts: names.flatMap((name) => scripts[name] ?? []) };
}

function calledScripts(scripts: Scripts, called: readonly string[]): string[] {
  return Object.keys(scripts).filter((name) => called.some((word) => calls(word, name)));
}

/** The names of the package's scripts that this check can reach, with their hooks, defined or not. */
export function reachedScripts(scripts: Scripts, check: Check, called: readonly string[]): string[] {
  const names = Object.keys(scripts);

  const reached = new Set([...entryScripts(scripts, check), ...calledScripts(scripts, called)]);
  for (const name of reached) {
    for (const word of splitWords(String(scripts[name] ?? '')).flatMap((each) => [
      each,
      ...(each.includes(' ') ? splitWords(each) : []),
    ])) {
      for (const callee of names.filter((other) => calls(word, other))) reached.add(callee);
    }
    for (const hook of [`pre${name}`, `post${name}`]) if (hook in scripts) reached.add(hook);
  }
  return [...new Set([...reached].flatMap((name) => [name, `pre${name}`, `post${name}`]))];
}

function entryScripts(scripts: Scripts, check: Check): string[] {
  const names = Object.keys(scripts);
  if (isOwnCommand(check)) {
    const asked = names.filter((name) => check.run?.includes(name));
    return asked.length > 0 ? asked : names.filter((name) => /test|lint|check|types/.test(name));
  }
  const tool = new RegExp(`\\b${check.use}\\b`);
  const usingTheTool = names.filter((name) => tool.test(String(scripts[name])));
  return check.tier === 'T0' ? usingTheTool : [...TEST_SCRIPTS, ...usingTheTool];
}

/** `npm-run-all` and `concurrently` take `test:*` and `npm:lint`. */
function calls(word: string, script: string): boolean {
  const name = word.replace(/^(?:npm|pnpm|yarn):/, '');
  const stem = /^(\w[\w:-]*)\*+$/.exec(name)?.[1];
  return stem === undefined ? name === script : script.startsWith(stem);
}
