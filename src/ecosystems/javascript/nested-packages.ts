import type { BuiltIn } from '../../core/check.ts';
import { builtInTier } from '../../core/check.ts';
import { leadsTo } from '../paths.ts';
import type { Folder, NestedCheck, Runner } from '../runner.ts';
import { ownCommands } from './checkers.ts';
import { findSettings, packageIn } from './project.ts';
import { fansOut, type ScriptCommand, scriptCommands, startedRunner, suiteScript } from './scripts.ts';

const CHOOSES_FILES =
  /\b(?:include|files|references|roots|rootDir|root|dir|testMatch|testRegex|projects|workspace)["']?\s*:/;
const LEAVES_OUT = /\b(?:exclude|ignores?|\w*IgnorePatterns|globalIgnores)["']?\s*[:(]\s*\[[^\]]*\]/g;
const TAKES_VALUE =
  /^(?:-[cprf]|--(?:config|project|import|require|loader|ext|reporter|format|max-warnings|env\w*))$/;

function suiteCommands(folder: Folder): ScriptCommand[] {
  const manifest = packageIn(folder);
  return scriptCommands(manifest, suiteScript(manifest) ?? 'test');
}

/** Whether the `test` script does nothing but start the tests of other packages. */
export function onlyFansOut(folder: Folder): boolean {
  const commands = suiteCommands(folder);
  return commands.length > 0 && commands.every(fansOut);
}

/**
 * Tells whether the check `name` does the work of a check of a package inside its own.
 * Configs are code, so this goes by their words, and in doubt says no: twice is better than never.
 */
export function reaches(name: BuiltIn): Runner['covers'] {
  return (outer, nested) => isReached(name, outer, nested);
}

function isReached(name: BuiltIn, outer: Folder, { path, name: inner }: NestedCheck): boolean {
  const isStatic = (check: BuiltIn): boolean => builtInTier(check) === 'T0';
  const commands = isStatic(name) ? ownCommands(packageIn(outer), name) : suiteCommands(outer);
  if (!isStatic(name) && !isStatic(inner) && commands.some((command) => delegatesTo(command, path)))
    return true;
  if (name !== inner || name === 'npm_test') return false;

  const own = commands.filter((command) => isStatic(name) || startedRunner(command) === name);
  const paths = own.flatMap(({ args }) =>
    args.filter(
      (arg, index) =>
        !/^-|^(?:run|check|lint|ci|format|\d+)$/.test(arg) && !TAKES_VALUE.test(args[index - 1] ?? ''),
    ),
  );
  const isConfigurable =
    name === 'jest' || name === 'vitest' || name === 'mocha' || name === 'tsc' || name === 'eslint';
  const settings = (isConfigurable && findSettings(outer, name)) || '';
  if (settings.match(LEAVES_OUT)?.some((list) => mentions(list, path))) return false;
  if (paths.length > 0) return leadsTo(paths, path);

  const chosen = settings.replace(LEAVES_OUT, '');
  if (name !== 'mocha' && (name === 'eslint' || !CHOOSES_FILES.test(chosen))) return true;
  return mentions(chosen, path) || /["'`]\*\*\//.test(chosen);
}

function delegatesTo(command: ScriptCommand, path: string): boolean {
  if (command.tool === 'cd') return leadsTo(command.args, path);
  const picksSome = command.args.some((arg) =>
    /^(?:-[wFC]|--(?:workspace|filter|prefix|cwd|dir|scope)|workspace)(?:=|$)/.test(arg),
  );
  const runsTests = command.args.includes('test');
  return fansOut(command) && runsTests && (!picksSome || leadsTo(command.args, path));
}

/** Whether a quoted path or glob in the text leads to or into the folder `path`. */
function mentions(text: string, path: string): boolean {
  const quoted = [...text.matchAll(/["'`](?:<rootDir>\/)?([\w.@][^"'`\s]*)["'`]/g)].map(
    ([, given = '']) => given,
  );
  return leadsTo(quoted, path);
}
