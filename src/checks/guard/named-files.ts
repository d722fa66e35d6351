import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { reachedScripts, wordsOf } from './scripts.ts';
import type { SideQuestion } from './side-question.ts';

const INTERPRETER = /^(?:node|sh|bash|zsh|tsx|ts-node|bun|python[\d.]*|ruby|perl|source|\.)$/;
const WRAPPER = /^(?:\w+=.*|env|exec|cross-env|time|then|do|if|!)$/;
const LOADING_FLAG =
  /^(?:-[rcp]|--(?:require|import|loader|config(?:-file)?|project|file|rcfile|(?:test-)?reporter|setupFiles\w*))$/;
const LOADING_KEY =
  /\b(?:setupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer|ResultsProcessor)|snapshotSerializers|reporters?|runner|preset|require|file|extends?|pytest_plugins)["']?\s*[:=]\s*(\[[^\]]*\]|.*(?:\n\s*- .*)*)/g;
const RELATIVE_IMPORT =
  /(?:from|import|require)\s*\(?["'](\.[^"']*(?:config|base|shared|preset)[^"']*)["']/gi;
const MODULE_ENDING = /(?:\/index|\/__init__)?\.(?:[cm]?[jt]sx?|json|py)$/;
/** A script may run the product itself, which is not its own judge. */
const PRODUCT = /(?:^|\/)(?:src|lib|dist)\/(?!.*(?:test|spec|setup|mock))/i;

const CONFIGS = [
  ...['jest', 'vitest', 'vite', 'eslint'].flatMap((tool) =>
    ['js', 'cjs', 'mjs', 'ts', 'mts', 'json'].map((ending) => `${tool}.config.${ending}`),
  ),
  ...['js', 'cjs', 'json', 'jsonc', 'yml', 'yaml'].map((ending) => `.mocharc.${ending}`),
  ...['tsconfig.json', 'biome.json', 'ruff.toml', 'conftest.py', 'tests/conftest.py'],
];

const PYTEST_CONFIGS = ['pytest.ini', 'pytest.toml', 'pyproject.toml', 'setup.cfg', 'tox.ini'];
const PYTEST_PLUGIN = /(?<![\w-])-p[\s"',]*([\w.]+)/g;

/** The commands of the package's scripts that the check reaches in the reference tree. */
export function scriptCommands(question: SideQuestion): string[] {
  const scripts = manifestOf(question)?.scripts ?? {};
  return reachedScripts(scripts, question.check).map((name) => String(scripts[name] ?? ''));
}

/** Tells the files that the check executes or loads because its command, scripts or settings name them. */
export function namedFiles(
  question: SideQuestion,
  commands: readonly string[],
  isSettings: (path: string) => boolean,
): (path: string) => boolean {
  const { check, before } = question;
  const fromCwd = (name: string): string => posix.join(check.cwd, name);
  const called = [[...(check.run ?? []), ...check.args].join(' '), ...commands].flatMap(executedBy);
  const named = new Set(called.map(fromCwd).filter((path) => !PRODUCT.test(path)));
  if (check.use === 'script') named.add(posix.normalize(check.name));
  if (check.use === 'unittest') named.add(fromCwd('manage.py'));
  for (const config of CONFIGS.filter(isSettings)) named.add(fromCwd(config));
  if (isSettings('jest.config.js')) {
    const { jest, mocha, ava } = manifestOf(question) ?? {};
    for (const name of loadedBy(JSON.stringify([jest, mocha, ava], null, 1))) named.add(fromCwd(name));
  }

  if (isSettings('conftest.py')) {
    const settings = [check.args.join(' '), ...PYTEST_CONFIGS.map((config) => before(fromCwd(config)))].join(
      '\n',
    );
    for (const [, plugin = ''] of settings.matchAll(PYTEST_PLUGIN))
      named.add(fromCwd(plugin.replaceAll('.', '/')));
  }

  for (const path of named) {
    const text = before(path) ?? '';
    const isShell = /\.(?:ba)?sh$/.test(path) || /^#!.*sh\b/.test(text);
    const isConfig = isSettings(path) || /config|\.toml$/.test(posix.basename(path));
    const names = isShell ? executedBy(text) : isConfig ? loadedBy(text) : [];
    const places = names.flatMap((name) => [fromCwd(name), posix.join(posix.dirname(path), name)]);
    for (const place of places) if (!PRODUCT.test(place) && isFileOrModule(place, question)) named.add(place);
  }
  return (path) => named.has(path) || named.has(path.replace(MODULE_ENDING, ''));
}

function isFileOrModule(place: string, { changed, before }: SideQuestion): boolean {
  if (place.startsWith('../')) return false;
  return changed.some((path) => path.startsWith(place)) || before(place) !== undefined;
}

interface Manifest {
  scripts?: Record<string, unknown>;
  jest?: unknown;
  mocha?: unknown;
  ava?: unknown;
}

function manifestOf({ check, before }: SideQuestion): Manifest | undefined {
  return parseJsonc(before(posix.join(check.cwd, 'package.json')) ?? '');
}

/** The program of each command, the script that it interprets, and what its flags load. */
function executedBy(text: string): string[] {
  const commands = text.replace(/\$\(dirname [^)]*\)"?|\$\{?\w+\}?"?(?=\/)/g, '.').split(/[;&|\n]/);
  return commands.flatMap((command) => {
    const all = wordsOf(command.replace(/(^|\s)#.*/, '').replace(/(\s--[\w-]+)=/g, '$1 '));
    const words = all.filter((word) => !WRAPPER.test(word));
    const follows = (pattern: RegExp, at: number): boolean => pattern.test(words[at - 1] ?? '');
    const loaded = words.filter((_, at) => follows(LOADING_FLAG, at));
    const rest = words.filter((word, at) => !follows(LOADING_FLAG, at) && !/^-(?!m$|-test$)/.test(word));
    const interpreted = rest.filter(
      (_, at) => INTERPRETER.test(posix.basename(rest[at - 1] ?? '')) && (at === 1 || rest[at - 1] !== '.'),
    );
    return [...words.slice(0, 1).filter((word) => word.includes('/')), ...interpreted, ...loaded];
  });
}

function loadedBy(config: string): string[] {
  const values = [...config.matchAll(LOADING_KEY)].flatMap(([whole, value = '']) => {
    const names = value.replaceAll('<rootDir>', '.').match(/[\w@./-]*\w/g) ?? [];
    return whole.startsWith('pytest') ? names.map((name) => name.replaceAll('.', '/')) : names;
  });
  const imports = [...config.matchAll(RELATIVE_IMPORT)].map(([, name = '']) => name);
  return [...values.filter((name) => /[./]/.test(name)), ...imports];
}
