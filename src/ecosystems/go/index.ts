import { posix } from 'node:path';
import type { CiStep, Ecosystem } from '../ecosystem.ts';
import { toList, withoutFlags } from '../parse.ts';
import { TEST_FOLDER } from '../paths.ts';
import { goTest } from './go-test.ts';

/** The version in a go.mod is only the oldest that works, and many have none. */
const SETUP_GO: CiStep = { uses: 'actions/setup-go@v6', with: { 'go-version': 'stable' } };

export const go: Ecosystem = {
  runners: { go_test: goTest },
  recognize: ([program, command, ...args]) =>
    program === 'go' && command === 'test' && !args.some((arg) => /^-(?:bench|fuzz|update|c$)/.test(arg))
      ? {
          use: 'go_test',
          args: withoutFlags(
            args,
            /^(?:--?(?:v|json|cover)|\.\/\.\.\.)$/,
            /^--?(?:cover(?:profile|mode|pkg)|count)$/,
          ),
        }
      : undefined,
  tools: [
    { role: 'tests', checks: ['go_test'], tests: ['*_test.go', '*.golden'], code: ['*.go'] },
    { role: 'checker', settings: ['.golangci{,.*}', 'staticcheck.conf'], suppressions: ['nolint\\w*'] },
  ],
  projects: { manifests: ['go.mod'], ciSteps: (projects) => (projects.length > 0 ? [SETUP_GO] : []) },
  files: { source: ['*.go'], packaging: ['go.{mod,sum}'] },
  commands: {
    allowed: ['go', 'gofmt'],
    testCommands: ['go(?: run)? test'],
    findScripts: (program, _, [first, second]) =>
      program === 'go' && first === 'run' && second ? [second, `${second}/main.go`] : undefined,
  },
  toolchain: {
    variables: toList('GOPATH GOROOT GOCACHE GOMODCACHE CGO_ENABLED'),
    networkVariables: toList('GOPROXY GOPRIVATE GOSUMDB GONOSUMDB'),
    homeSettings: ['.config/go/env'],
    programs: () => ['go'],
  },
  loadMutation: async () => (await import('./mutation.ts')).mutation,
  loadDialect: async () => (await import('./dialect.ts')).dialect,
  loadImportFinder: async () => (await import('./source-imports.ts')).findGoImports,
  loadTestSide: async () => ({
    // A package's tests lie beside its source, so `spec/` and `testing/` hold both.
    isSourceAmongTests: (path, { check }) =>
      path.endsWith('.go') && !TEST_FOLDER.test(posix.relative(check.cwd, path)),
  }),
};
