import { basename } from 'node:path';
import { type ParseEntry, parse } from 'shell-quote';
import type { Manifest } from './manifest.ts';

/** One simple command of a package script. */
export interface Command {
  /** The program's bare name, found behind wrappers such as `c8` and `cross-env`. */
  tool: string;
  args: string[];
  /** The arguments that the shell would expand. */
  globs: string[];
  env: Record<string, string>;
}

const KNOWN_TOOLS = new Set(
  'jest vitest mocha tsc eslint biome npm pnpm yarn turbo lerna nx run-s run-p npm-run-all'.split(' '),
);
const NODES = new Set(['node', 'tsx']);
const MANAGERS = new Set(['npm', 'pnpm', 'yarn', 'bun']);
const WRAPPERS = new Set('c8 nyc cross-env env env-cmd dotenv dotenvx npx pnpx time xvfb-run'.split(' '));
const SEQUENCERS = new Set(['run-s', 'run-p', 'npm-run-all']);
const ELSEWHERE =
  /^(?:-ws?|--workspaces?|-r|--recursive|-F|--filter|--prefix|--cwd|-C|--dir|workspaces?|recursive)(?:=|$)/;
const ASSIGNMENT = /^(\w+)=(.*)$/s;

/** What a script runs in its own package, in order: its pre and post scripts, and the scripts it calls. */
export function commandsOf(manifest: Manifest, name: string, callers: readonly string[] = []): Command[] {
  if (callers.includes(name) || !Object.hasOwn(manifest.scripts, name)) return [];
  return [`pre${name}`, name, `post${name}`]
    .flatMap((part) => split(manifest.scripts[part] ?? ''))
    .flatMap((command) => expand(command, manifest, [...callers, name]));
}

/** Whether the command hands the work to other packages of the repository. */
export function fansOut({ tool, args }: Command): boolean {
  if (['turbo', 'lerna', 'nx', 'wsrun', 'cd'].includes(tool)) return true;
  const own = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  return MANAGERS.has(tool) && own.some((arg) => ELSEWHERE.test(arg));
}

function expand(command: Command, manifest: Manifest, callers: readonly string[]): Command[] {
  const { tool, args } = command;
  if (SEQUENCERS.has(tool)) {
    const names = args.flatMap((pattern) => Object.keys(manifest.scripts).filter(matcher(pattern)));
    return names.flatMap((name) => commandsOf(manifest, name, callers));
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
    return isKnown(run.tool) ? [{ ...run, env: command.env }] : [command];
  }
  const passed = tool === 'npm' && !args.includes('--') ? [] : rest;
  return commandsOf(manifest, name, callers).map((inner, index, all) => ({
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
function split(script: string): Command[] {
  const commands: Command[] = [];
  let words: string[] = [];
  let globs: string[] = [];
  let redirected = false;
  for (const token of [...tokenize(script), { op: ';' } as const]) {
    if (typeof token === 'string' || 'pattern' in token) {
      if (!redirected) words.push(typeof token === 'string' ? token : token.pattern);
      if (typeof token !== 'string') globs.push(token.pattern);
      redirected = false;
    } else if ('op' in token && /[<>]/.test(token.op)) {
      if (/^[12]$/.test(words.at(-1) ?? '')) words.pop();
      redirected = true;
    } else if (words.length > 0) {
      commands.push(unwrap(words, globs));
      if (words[0] === 'cd') break;
      [words, globs] = [[], []];
    }
  }
  return commands;
}

function tokenize(script: string): ParseEntry[] {
  try {
    return parse(script);
  } catch {
    return [];
  }
}

function unwrap(words: readonly string[], globs: string[]): Command {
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
