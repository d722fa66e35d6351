import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import type { Merger, TestSideRules } from '../ecosystem.ts';
import { copyKeys, findValues, parseObject, printObject } from '../merge.ts';
import { tableAt } from '../parse.ts';
import { holdsInSourceTests, inSourceReversions } from './in-source-tests.ts';
import { parseManifest } from './project.ts';
import { reachedScripts } from './tasks.ts';
import { JAVASCRIPT_TESTS, JAVASCRIPT_TOOLS, TYPESCRIPT } from './tools.ts';

/** These say how the source is written and built. Every other option says how strictly it is judged. */
const BUILD_OPTIONS =
  `paths baseUrl rootDir rootDirs outDir lib types typeRoots target module moduleResolution jsx
  jsxImportSource resolveJsonModule esModuleInterop allowImportingTsExtensions rewriteRelativeImportExtensions
  experimentalDecorators emitDecoratorMetadata declaration declarationMap sourceMap`.split(/\s+/);

const LOADING_KEYS =
  'setupFiles\\w*|global(?:Setup|Teardown)|test(?:Environment|Runner|Sequencer|ResultsProcessor)|snapshotSerializers|reporters?|runner|preset|require|file|extends';
const RELATIVE_IMPORT =
  /(?:from|import|require)\s*\(?["'](\.[^"']*(?:config|base|shared|preset)[^"']*)["']/gi;
const CONFIGS = [
  ...['jest', 'vitest', 'vite', 'eslint'].flatMap((tool) =>
    ['js', 'cjs', 'mjs', 'ts', 'mts', 'json'].map((ending) => `${tool}.config.${ending}`),
  ),
  ...['js', 'cjs', 'json', 'jsonc', 'yml', 'yaml'].map((ending) => `.mocharc.${ending}`),
  ...['tsconfig.json', 'biome.json'],
];

export const javascriptTestSide: TestSideRules = {
  findMerger(path, { tools, check, trace }) {
    const name = posix.basename(path);
    const keys = JAVASCRIPT_TOOLS.flatMap((tool) => (tools.includes(tool) ? tool.packageKeys : []));
    if (name === 'package.json' && keys.length > 0)
      return { merge: mergePackageJson(keys, check, trace.called), definesPackage: true };
    const isTsconfig = /^tsconfig(?:\..*)?\.json$/.test(name) && tools.includes(TYPESCRIPT);
    return isTsconfig ? { merge: mergeTsconfig, definesPackage: true } : undefined;
  },
  revertInlineTests: (paths, change) =>
    change.tools.includes(JAVASCRIPT_TESTS) ? inSourceReversions(paths, change) : [],
  isSourceWithTests: (path, text) => /\.[cm]?[jt]sx?$/.test(path) && holdsInSourceTests(text),
  listLoadedFiles({ tools, names, check, before }) {
    const { jest, mocha, ava } = parseManifest(before(posix.join(check.cwd, 'package.json')));
    const inManifest = tools.includes(JAVASCRIPT_TESTS) ? JSON.stringify([jest, mocha, ava], null, 1) : '';
    return [...CONFIGS.filter(names.isSettings), ...findNamedFiles(inManifest)];
  },
  findNamedFiles,
};

function findNamedFiles(settings: string): string[] {
  const values = findValues(settings.replaceAll('<rootDir>', '.'), LOADING_KEYS);
  const imports = [...settings.matchAll(RELATIVE_IMPORT)].map(([, name = '']) => name);
  return [...values.filter((name) => /[./]/.test(name)), ...imports];
}

function mergePackageJson(keys: readonly string[], check: Check, called: readonly string[]): Merger['merge'] {
  return (before, after) => {
    const [reference, manifest] = [parseObject(before), parseObject(after)];
    const scripts = [reference, manifest]
      .flatMap((version) => reachedScripts(tableAt(version, ['scripts']), check, called))
      .map((name) => ['scripts', name]);
    const changed = copyKeys(reference, manifest, [...keys.map((key) => [key]), ...scripts]);
    return changed ? printObject(manifest) : undefined;
  };
}

function mergeTsconfig(before: string, after: string): string | undefined {
  const [reference, config] = [parseObject(before), parseObject(after)];
  const options = Object.keys({
    ...tableAt(reference, ['compilerOptions']),
    ...tableAt(config, ['compilerOptions']),
  }).filter((option) => !BUILD_OPTIONS.includes(option));
  const scope = ['extends', 'files', 'include', 'exclude', 'references'].map((key) => [key]);
  const changed = copyKeys(reference, config, [...scope, ...options.map((key) => ['compilerOptions', key])]);
  return changed ? printObject(config) : undefined;
}
