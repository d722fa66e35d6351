import type { Tool } from '../ecosystem.ts';
import { toList } from '../parse.ts';

export interface JavaScriptTool extends Tool {
  /** Its keys in package.json. */
  packageKeys: readonly string[];
}

const SCRIPT = '{js,jsx,mjs,cjs,ts,tsx,mts,cts}';

export const JAVASCRIPT_TESTS: JavaScriptTool = {
  role: 'tests',
  checks: ['vitest', 'jest', 'node_test', 'mocha', 'npm_test', 'ava', 'bun_test'],
  settings: [
    '{jest,vitest}{,[.-]*}.{config,setup,workspace,projects}{,.*}',
    '{vite,ava,babel,playwright}.config.*',
    '.{mocharc,taprc,c8rc,nycrc,babelrc,npmrc,yarnrc,pnpmfile}{,.*}',
    '{karma.conf.*,bunfig.toml,node.config.json}',
  ],
  tests: [
    `*.{test,spec,test-d,e2e-spec}.${SCRIPT}`,
    `{test,setupTests,setup-tests,test{-,_,}{[uU]til,[hH]elper,[sS]etup}{,s}}.${SCRIPT}`,

    '*.{snap,snapshot}',
  ],
  code: [`*.${SCRIPT}`],
  packageKeys: toList('jest mocha vitest ava tap c8 nyc babel config wireit'),
};

export const TYPESCRIPT: JavaScriptTool = {
  role: 'checker',
  checks: ['tsc'],
  programs: ['tsc'],
  settings: ['{ts,js}config{,.*}.json'],
  suppressions: ['@ts-(?:ignore|expect-error|nocheck)'],
  fileSuppressions: ['@ts-nocheck'],
  packageKeys: ['tsd'],
};

export const JAVASCRIPT_TOOLS: readonly JavaScriptTool[] = [
  JAVASCRIPT_TESTS,
  TYPESCRIPT,
  {
    role: 'checker',
    checks: ['eslint'],
    programs: ['eslint'],
    settings: ['eslint.config.*', '.eslint{rc,rc.*,ignore}', 'eslint-suppressions.json'],
    suppressions: ['eslint-disable(?:-next)?(?:-line)?', 'eslint(?= .*:)'],
    fileSuppressions: ['eslint(?:-disable)?(?![\\w-])'],
    packageKeys: ['eslintConfig', 'eslintIgnore'],
  },
  {
    role: 'checker',
    checks: ['biome'],
    programs: ['biome'],
    settings: ['{,.}biome.json{,c}'],
    obeysGitignore: true,
    suppressions: ['biome-ignore(?:-all|-start)?'],
    fileSuppressions: ['biome-ignore-(?:all|start)'],
    packageKeys: ['biome'],
  },
  {
    role: 'checker',
    checks: ['oxlint'],
    programs: ['oxlint'],
    settings: ['.oxlintrc{,.*}', 'oxlint.config.*', '.eslintignore'],
    obeysGitignore: true,
    suppressions: ['(?:ox|es)lint-disable(?:-next)?(?:-line)?'],
    fileSuppressions: ['oxlint-disable(?![\\w-])'],
    packageKeys: ['oxlint'],
  },
  {
    role: 'checker',
    programs: ['xo', 'standard', 'prettier'],
    settings: ['.{prettierrc,stylelintrc}{,.*}', '{prettier,stylelint,xo}.config.*', '.prettierignore'],
    packageKeys: ['xo', 'standard', 'prettier', 'stylelint'],
  },
];
