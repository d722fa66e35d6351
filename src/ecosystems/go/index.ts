import { posix } from 'node:path';
import type { CiStep, Ecosystem, Recognized } from '../ecosystem.ts';
import { toList, withoutFlags } from '../parse.ts';
import { TEST_FOLDER } from '../paths.ts';
import { golangciLint, goVet, recognizeChecker } from './checkers.ts';
import { goTest } from './go-test.ts';

/** The version in a go.mod is only the oldest that works, and many have none. */
const SETUP_GO: CiStep = { uses: 'actions/setup-go@v6', with: { 'go-version': 'stable' } };

export const go: Ecosystem = {
  runners: { go_vet: goVet, golangci_lint: golangciLint, go_test: goTest },
  recognize: (argv) => recognizeTests(argv) ?? recognizeChecker(argv),
  tools: [
    { role: 'tests', checks: ['go_test'], tests: ['*_test.go', '*.golden'], code: ['*.go'] },
    { role: 'checker', checks: ['go_vet'] },
    {
      role: 'checker',
      checks: ['golangci_lint'],
      settings: ['.golangci{,.*}', 'staticcheck.conf'],
      suppressions: ['nolint\\w*'],
    },
  ],
  projects: { manifests: ['go.mod'], ciSteps: (projects) => (projects.length > 0 ? [SETUP_GO] : []) },
  files: { source: ['*.go'], packaging: ['go.{mod,sum}'] },
  commands: {
    allowed: ['go', 'gofmt', 'golangci-lint'],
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

function recognizeTests([program, command, ...args]: readonly string[]): Recognized | undefined {
  return program === 'go' && command === 'test' && !args.some((arg) => /^-(?:bench|fuzz|update|c$)/.test(arg))
    ? {
        use: 'go_test',
        args: withoutFlags(
          args,
          /^(?:--?(?:v|json|cover)|\.\/\.\.\.)$/,
          /^--?(?:cover(?:profile|mode|pkg)|count)$/,
        ),
      }
    : undefined;
}
