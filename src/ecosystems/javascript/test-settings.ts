import { type ParseError, parse } from 'jsonc-parser';
import type { Check } from '../../core/check.ts';
import { reachedScripts } from '../../verify/guard/scripts.ts';
import type { ByTopic } from '../../verify/guard/topics.ts';
import { copyKeys, isTable, type Table, tableAt } from '../merge.ts';

export const PACKAGE_KEYS: ByTopic<string> = {
  javascript: ['jest', 'mocha', 'vitest', 'ava', 'tap', 'c8', 'nyc', 'babel', 'config', 'wireit'],
  tsc: ['tsd'],
  eslint: ['eslintConfig', 'eslintIgnore'],
  biome: ['biome'],
  other_checker: ['xo', 'standard', 'prettier', 'stylelint'],
};

/** These say how the source is written and built. Every other option says how strictly it is judged. */
const BUILD_OPTIONS =
  `paths baseUrl rootDir rootDirs outDir lib types typeRoots target module moduleResolution jsx
  jsxImportSource resolveJsonModule esModuleInterop allowImportingTsExtensions rewriteRelativeImportExtensions
  experimentalDecorators emitDecoratorMetadata declaration declarationMap sourceMap`.split(/\s+/);

export function graftPackageJson(keys: readonly string[], check: Check, called: readonly string[]) {
  return (before: string, after: string): string | undefined => {
    const [reference, manifest] = [read(before), read(after)];
    const scripts = [reference, manifest]
      .flatMap((version) => reachedScripts(tableAt(version, ['scripts']), check, called))
      .map((name) => ['scripts', name]);
    const changed = copyKeys(reference, manifest, [...keys.map((key) => [key]), ...scripts]);
    return changed ? write(manifest) : undefined;
  };
}

export function graftTsconfig(before: string, after: string): string | undefined {
  const [reference, config] = [read(before), read(after)];
  const options = Object.keys({
    ...tableAt(reference, ['compilerOptions']),
    ...tableAt(config, ['compilerOptions']),
  }).filter((option) => !BUILD_OPTIONS.includes(option));
  const scope = ['extends', 'files', 'include', 'exclude', 'references'].map((key) => [key]);
  const changed = copyKeys(reference, config, [...scope, ...options.map((key) => ['compilerOptions', key])]);
  return changed ? write(config) : undefined;
}

function read(text: string): Table {
  const errors: ParseError[] = [];
  const value: unknown = parse(text || '{}', errors, { allowTrailingComma: true });
  if (errors.length > 0 || !isTable(value)) throw new SyntaxError('not a JSON object');
  return value;
}

function write(table: Table): string {
  return `${JSON.stringify(table, null, 2)}\n`;
}
