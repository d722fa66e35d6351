import { basename } from 'node:path';
import { splitScript } from '../../syntax/shell.ts';
import { dependencyNames, type PackageJson } from './project.ts';

/** One simple command of a package script. */
export interface ScriptCommand {
  /** The program's bare name, found behind wrappers such as `c8` and `cross-env`. */
  tool: string;
  args: string[];
  /** The arguments that the shell would expand. */
  globs: string[];
  env: Record<string, string>;
  /** Whether `$(…)` gives it further arguments. */
  hasSubstitution?: boolean;
}

const KNOWN_TOOLS = new Set(
  'jest vitest mocha ava tsc eslint biome oxlint npm pnpm yarn turbo lerna nx run-s run-p npm-run-all'.split(
    ' ',
  ),
);
const NODES = new Set(['node', 'tsx']);
const MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);
const WRAPPERS = new Set(
  'c8 nyc cross-env env env-cmd dotenv dotenvx npx pnpx bunx time xvfb-run'.split(' '),
);
const SEQUENCERS = new Set(['run-s', 'run-p', 'npm-run-all']);
const ELSEWHERE =
  /^(?:-ws?|--workspaces?|-r|--recursive|-F|--filter|--prefix|--cwd|-C|--dir|workspaces?|recursive)(?:=|$)/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;

/** What a script runs in its own package, in order: its pre and post scripts, and the scripts it calls. */
export function scriptCommands(
  manifest: PackageJson,
  name: string,
  callers: readonly string[] = [],
): ScriptCommand[] {
  if (callers.includes(name) || !Object.hasOwn(manifest.scripts, name)) return [];
  return [`pre${name}`, name, `post${name}`]
    .flatMap((part) => split(manifest.scripts[part] ?? ''))
    .flatMap((command) => expand(command, manifest, [...callers, name]));
}

/** Whether the command hands the work to other packages of the repository. */
export function fansOut({ tool, args }: ScriptCommand): boolean {
  if (['turbo', 'lerna', 'nx', 'wsrun', 'cd'].includes(tool)) return true;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return MANAGERS.has(tool) && own.some((arg) => ELSEWHERE.test(arg));
}

function expand(command: ScriptCommand, manifest: PackageJson, callers: readonly string[]): ScriptCommand[] {
  const { tool, args } = command;
  if (SEQUENCERS.has(tool)) {
    const names = args.flatMap((pattern) => Object.keys(manifest.scripts).filter(matcher(pattern)));
    return names.flatMap((name) => scriptCommands(manifest, name, callers));
  }
  if (fansOut(command) || !(MANAGERS.has(tool) || (tool === 'node' && args[0] === '--run'))) return [command];

  const at = args.findIndex((arg) => !arg.startsWith('-') && !['run', 'run-script', 'exec'].includes(arg));
  const [name = '', ...rest] = args.slice(at).filter((arg) => arg !== '--');
  if (
    args.includes('exec') ||
    !Object.hasOwn(manifest.scripts, name) ||
    (tool === 'bun' && args[0] === 'test')
  ) {
    const run = unwrap([name, ...rest], command.globs);
    return isKnown(run.tool) ? [{ ...command, tool: run.tool, args: run.args }] : [command];
  }
  const passed = tool === 'npm' && !args.includes('--') ? [] : rest;
  return scriptCommands(manifest, name, callers).map((inner, index, all) => ({
    ...inner,
    args: index === all.length - 1 ? [...inner.args, ...passed] : inner.args,
    env: { ...command.env, ...inner.env },
  }));
}

function matcher(pattern: string): (name: string) => boolean {
  const [start = '', ...afterStars] = pattern.split('*');
  if (afterStars.length === 0) return (name) => name === pattern;
  const deep = pattern.includes('**');
  return (name) =>
    name.startsWith(start) &&
    name.endsWith(afterStars.at(-1) ?? '') &&
    (deep || !name.slice(start.length).includes(':'));
}

/** Whatever follows a `cd` runs in another folder, so the `cd` stands for it. */
function split(script: string): ScriptCommand[] {
  const commands: ScriptCommand[] = [];
  for (const part of splitScript(script, {})) {
    if (typeof part === 'string' || part.words.length === 0 || (part.words[0] === 'cd' && part.isCaptured))
      continue;
    commands.push({ ...unwrap(part.words, part.globs), hasSubstitution: part.hasSubstitution });
    if (part.words[0] === 'cd') break;
  }
  return commands;
}

function unwrap(words: readonly string[], globs: string[]): ScriptCommand {
  const first = words.findIndex((word) => !ASSIGNMENT.test(word));
  const tools = words.map(toolName);
  const outer = tools[first] ?? '';
  const candidates = WRAPPERS.has(outer) || NODES.has(outer) ? tools.slice(first) : [];
  const known = candidates.findIndex(
    (tool, index) => KNOWN_TOOLS.has(tool) && isProgram(words[first + index]),
  );
  const at = first + Math.max(0, known < 0 ? candidates.findIndex((tool) => NODES.has(tool)) : known);
  const env = words.slice(0, at).flatMap((word) => {
    const [, name, value = ''] = ASSIGNMENT.exec(word) ?? [];
    return name ? [[name, value] as const] : [];
  });
  return { tool: tools[at] ?? '', args: words.slice(at + 1), globs, env: Object.fromEntries(env) };
}

function isKnown(tool: string): boolean {
  return KNOWN_TOOLS.has(tool) || NODES.has(tool);
}

/** The project's own `scripts/jest.js` or `test/jest` is not jest. */
function isProgram(word = ''): boolean {
  return !/[./]/.test(word) || word.includes('node_modules/');
}

function toolName(word: string): string {
  return basename(word).replace(/^_|\.[cm]?js$/g, '');
}

export type TestRunnerName = 'jest' | 'vitest' | 'mocha' | 'node_test' | 'ava';

/** Where a project keeps its suite, the likeliest first. */
export const TEST_SCRIPTS = ['test', 'test:unit', 'unit', 'tests'];
const OTHER_RUNNERS = ['ava', 'tape', 'tap', 'uvu', 'jasmine', 'qunit', 'karma', 'borp'];
const CACHING = ['turbo', 'nx', 'lerna'];

export function startedRunner({ tool, args }: ScriptCommand): TestRunnerName | undefined {
  if (tool === 'node' || tool === 'tsx')
    return args[0]?.startsWith('-') && args.includes('--test') ? 'node_test' : undefined;
  if (args.some((arg) => /^--(?:version|clearCache|listTests|showConfig)$/.test(arg))) return undefined;
  if (tool === 'vitest' && args[0] === 'bench') return undefined;
  return tool === 'jest' || tool === 'vitest' || tool === 'mocha' || tool === 'ava' ? tool : undefined;
}

/** The runners that a script starts, once for each time. */
export function runnersIn(manifest: PackageJson, script: string): TestRunnerName[] {
  return scriptCommands(manifest, script).flatMap((command) => startedRunner(command) ?? []);
}

/**
 * The runners that a script such as `sh test.sh` may start out of sight. Beside a runner of another kind,
 * they are as likely to be what the tests are about.
 */
export function hiddenRunners(manifest: PackageJson): TestRunnerName[] {
  const declared = dependencyNames(manifest);
  if (OTHER_RUNNERS.some((name) => declared.includes(name))) return declared.includes('ava') ? ['ava'] : [];
  const fanOuts = scriptCommands(manifest, 'test').filter(fansOut);
  // A task runner answers from its cache for some packages, whose tests would seem to be gone.
  if (fanOuts.some(({ tool }) => CACHING.includes(tool))) return [];
  if (fanOuts.length > 0) return ['jest', 'vitest', 'mocha', 'node_test'];
  return (['jest', 'vitest', 'mocha'] as const).filter((runner) => declared.includes(runner));
}

export function endsWithRunner(manifest: PackageJson, script: string): boolean {
  const last = scriptCommands(manifest, script).at(-1);
  return last !== undefined && startedRunner(last) !== undefined;
}

export function scriptFor(manifest: PackageJson, runner: TestRunnerName): string | undefined {
  return TEST_SCRIPTS.find((script) => runnersIn(manifest, script).includes(runner));
}

/** The one that `npm init` writes does not count. */
export function hasTestScript({ scripts }: PackageJson): boolean {
  const script = scripts.test?.trim() ?? '';
  return script !== '' && !/^(?:echo\b[^&|;]*(?:(?:&&|;)\s*exit \d+)?|exit \d+|true|:)$/.test(script);
}

/** The script that is the project's suite, if it has one. */
export function suiteScript(manifest: PackageJson): string | undefined {
  if (hasTestScript(manifest)) return 'test';
  return TEST_SCRIPTS.find((script) => runnersIn(manifest, script).length > 0);
}
