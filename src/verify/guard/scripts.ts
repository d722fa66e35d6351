import type { Check } from '../../core/check.ts';
import { splitWords } from '../../syntax/shell.ts';
import { isOwnCommand } from './topics.ts';

type Scripts = Readonly<Record<string, unknown>>;

/** The names of the package's scripts that this check can reach, with their hooks, defined or not. */
export function reachedScripts(scripts: Scripts, check: Check, called: readonly string[]): string[] {
  const names = Object.keys(scripts);
  const calledByName = names.filter((name) => called.some((word) => calls(word, name)));
  const reached = new Set([...entryScripts(scripts, check), ...calledByName]);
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

export function entryScripts(scripts: Scripts, check: Check): string[] {
  const names = Object.keys(scripts);
  if (isOwnCommand(check)) {
    const asked = names.filter((name) => check.run?.includes(name));
    return asked.length > 0 ? asked : names.filter((name) => /test|lint|check|types/.test(name));
  }
  const tool = new RegExp(`\\b${check.use}\\b`);
  const usingTheTool = names.filter((name) => tool.test(String(scripts[name])));
  return check.tier === 'T0' ? usingTheTool : ['test', 'test:unit', 'unit', 'tests', ...usingTheTool];
}

/** `npm-run-all` and `concurrently` take `test:*` and `npm:lint`. */
export function calls(word: string, script: string): boolean {
  const name = word.replace(/^(?:npm|pnpm|yarn):/, '');
  const stem = /^(\w[\w:-]*)\*+$/.exec(name)?.[1];
  return stem === undefined ? name === script : script.startsWith(stem);
}
