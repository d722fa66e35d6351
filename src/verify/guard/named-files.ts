import { posix } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import type { Reach } from './reach.ts';
import type { SideQuestion } from './side-question.ts';

const LOADING_KEY =
  /\b(?:setupFiles\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer|ResultsProcessor)|snapshotSerializers|reporters?|runner|preset|require|file|extends?|pytest_plugins)["']?\s*[:=]\s*(\[[^\]]*\]|.*(?:\n\s*- .*)*)/g;
const RELATIVE_IMPORT =
  /(?:from|import|require)\s*\(?["'](\.[^"']*(?:config|base|shared|preset)[^"']*)["']/gi;
const MODULE_ENDING = /(?:\/index|\/__init__)?\.(?:[cm]?[jt]sx?|json|py)$/;
/** Settings may load the product itself, which is not its own judge. */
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

/** Tells the files that the check executes or loads because its command, scripts or settings name them. */
export function namedFiles(
  question: SideQuestion,
  reach: Reach,
  isSettings: (path: string) => boolean,
): (path: string) => boolean {
  const { check, before } = question;
  const fromCwd = (name: string): string => posix.join(check.cwd, name);
  const named = new Set(reach.files);
  if (check.use === 'unittest') named.add(fromCwd('manage.py'));
  for (const config of CONFIGS.filter(isSettings)) named.add(fromCwd(config));
  if (isSettings('jest.config.js')) {
    const { jest, mocha, ava } = parseJsonc(before(fromCwd('package.json')) ?? '') ?? {};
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
    const isConfig = isSettings(path) || /config|\.toml$/.test(posix.basename(path));
    const names = isConfig ? loadedBy(before(path) ?? '') : [];
    const places = names.flatMap((name) => [fromCwd(name), posix.join(posix.dirname(path), name)]);
    for (const place of places) if (!PRODUCT.test(place) && isFileOrModule(place, question)) named.add(place);
  }
  return (path) => named.has(path) || named.has(path.replace(MODULE_ENDING, ''));
}

function isFileOrModule(place: string, { changed, before }: SideQuestion): boolean {
  if (place.startsWith('../')) return false;
  return changed.some((path) => path.startsWith(place)) || before(place) !== undefined;
}

function loadedBy(config: string): string[] {
  const values = [...config.matchAll(LOADING_KEY)].flatMap(([whole, value = '']) => {
    const names = value.replaceAll('<rootDir>', '.').match(/[\w@./-]*\w/g) ?? [];
    return whole.startsWith('pytest') ? names.map((name) => name.replaceAll('.', '/')) : names;
  });
  const imports = [...config.matchAll(RELATIVE_IMPORT)].map(([, name = '']) => name);
  return [...values.filter((name) => /[./]/.test(name)), ...imports];
}
