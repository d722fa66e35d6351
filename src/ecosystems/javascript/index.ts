import { isOwnCommand } from '../../core/check.ts';
import type { Environment } from '../../os/exec.ts';
import type { CiStep, Ecosystem, Subproject } from '../ecosystem.ts';
import { toList } from '../parse.ts';
import { ciStepIn, findUp, findVersionFile } from '../paths.ts';
import type { Folder, Job } from '../runner.ts';
import { biome } from './biome.ts';
import { bunTest } from './bun-test.ts';
import { findMissingPackage, findUnbuiltPackage } from './diagnose.ts';
import { eslint } from './eslint.ts';
import { nodeCheck } from './node-check.ts';
import { oxlint } from './oxlint.ts';
import { binFolders, isMonorepo, readManifest } from './project.ts';
import { recognizeJavascript } from './recognize.ts';
import { findCheckScripts, findPackageBins, findPackageScripts } from './tasks.ts';
import { ava, jest, mocha, nodeTest, npmTest, vitest } from './test-runners.ts';
import { JAVASCRIPT_TESTS, JAVASCRIPT_TOOLS } from './tools.ts';
import { tsc } from './tsc.ts';

const NPM_NETWORK = toList('cafile registry proxy https_proxy noproxy').map((key) => `npm_config_${key}`);
const CI_INSTALLS = [
  ['bun.lock', 'bun install --frozen-lockfile'],
  ['bun.lockb', 'bun install --frozen-lockfile'],
  ['pnpm-lock.yaml', 'corepack enable && pnpm install --frozen-lockfile'],
  ['yarn.lock', 'corepack enable && yarn install --frozen-lockfile'],
  ['package-lock.json', 'npm ci'],
  ['bun.lock', 'npm install --global bun && bun install --frozen-lockfile'],
  ['bun.lockb', 'npm install --global bun && bun install --frozen-lockfile'],
] as const;

export const javascript: Ecosystem = {
  runners: {
    node_check: nodeCheck,
    tsc,
    eslint,
    biome,
    oxlint,
    vitest,
    jest,
    node_test: nodeTest,
    mocha,
    npm_test: npmTest,
    ava,
    bun_test: bunTest,
  },
  tools: JAVASCRIPT_TOOLS,
  recognize: recognizeJavascript,
  projects: {
    manifests: ['package.json'],
    ciSteps: (projects, tree) => [...setUpInCi(projects, tree), ...projects.flatMap(installInCi)],
  },
  files: {
    source: ['*.{{,c,m}{j,t}s{,x},vue,svelte}'],
    packaging: ['package{,-lock}.json'],
    toolLists: ['package.json'],
  },
  commands: {
    allowed: toList('node npm npx pnpm yarn bun deno prettier tape'),
    interpreters: toList('node tsx ts-node bun deno zx'),
    wrappers: [...toList('cross-env dotenv npx bunx c8 nyc'), '(?:npm|pnpm|yarn) (?:exec|node|tsx)'],
    testCommands: ['vitest', 'jest', 'mocha', 'node:test', '(?:npm|pnpm|yarn)(?: run)? test'],
    byEnding: { '.js': 'node', '.mjs': 'node', '.cjs': 'node' },
    moduleEndings: ['.js', '.cjs', '.mjs', '.ts', '/index.js'],
    findScripts: (program, _, [first, second]) =>
      /^(?:deno|bun|tsx)$/.test(program) && first === 'run' && second ? [second] : undefined,
    findTasks: findPackageScripts,
    findCheckTasks: findCheckScripts,
    findEntryPoints: findPackageBins,
    programFolders: binFolders,
    prepareEnvironment: imitatePackageScript,
  },
  toolchain: {
    variables: toList('NVM_DIR VOLTA_HOME PNPM_HOME COREPACK_HOME BUN_INSTALL'),
    networkVariables: [
      ...toList(`NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA NODE_USE_ENV_PROXY DENO_CERT COREPACK_NPM_REGISTRY
        YARN_HTTPS_CA_FILE_PATH YARN_NPM_REGISTRY_SERVER YARN_HTTP_PROXY YARN_HTTPS_PROXY`),
      ...NPM_NETWORK.flatMap((name) => [name, name.toUpperCase()]),
    ],
    homeSettings: ['.npmrc', '.yarnrc', '.yarnrc.yml', '.bunfig.toml'],
    programs: () => ['node'],
  },
  loadMutation: async () => (await import('./mutation.ts')).mutation,
  loadDialect: async () => (await import('./dialect.ts')).dialect,
  loadImportFinder: async () => (await import('./source-imports.ts')).findJavascriptImports,
  loadTestSide: async () => (await import('./test-side.ts')).javascriptTestSide,
  diagnose: (text, site) => findMissingPackage(text, site) ?? findUnbuiltPackage(text, site),

  async rebuild(job) {
    const { tier, use } = job.check;
    const mayLoadIt = isOwnCommand(job.check) || JAVASCRIPT_TESTS.checks?.some((name) => name === use);
    if (tier === 'T0' || !mayLoadIt || !findUp(job, 'package.json')) return undefined;
    return (await import('./stale-builds.ts')).rebuildStale(job);
  },
};

function usesBun({ paths, read }: Folder): boolean {
  return (
    paths.some((path) => /^bun(?:\.lockb?|fig\.toml)$/.test(path)) ||
    /"packageManager":\s*"bun@/.test(read('package.json') ?? '')
  );
}

function setUpInCi(projects: readonly Subproject[], tree: Folder): CiStep[] {
  const node = findVersionFile(tree, projects, {
    '.nvmrc': /\S/,
    '.node-version': /\S/,
    '.tool-versions': /^node(?:js)? /m,
    'package.json': /"volta":\s*\{[^}]*"node"/,
  });
  const bun = findVersionFile(tree, projects, { '.bun-version': /\S/, '.tool-versions': /^bun /m });
  return [
    ...(node && projects.length > 0
      ? [{ uses: 'actions/setup-node@v6', with: { 'node-version-file': node } }]
      : []),
    ...(projects.some(usesBun)
      ? [{ uses: 'oven-sh/setup-bun@v2', ...(bun && { with: { 'bun-version-file': bun } }) }]
      : []),
  ];
}

function installInCi(project: Subproject): CiStep[] {
  const { path, paths, ancestors } = project;
  const locked = CI_INSTALLS.find(([lockfile]) => paths.includes(lockfile))?.[1];
  // A new lockfile would be a change to the judged tree.
  return locked || !ancestors.some(isMonorepo)
    ? [
        ciStepIn(
          path,
          locked ?? (usesBun(project) ? 'bun install --no-save' : 'npm install --no-package-lock'),
        ),
      ]
    : [];
}

/** A command from CI is run without its package manager, whose variables a build may read. */
function imitatePackageScript({ check, cwd }: Job): Environment {
  if (!check.ci) return {};
  const { name = '', version = '' } = readManifest(cwd);
  return { npm_package_name: String(name), npm_package_version: String(version), npm_config_yes: 'false' };
}
