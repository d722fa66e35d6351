import { join } from 'node:path';
import type { Ecosystem } from '../ecosystem.ts';
import { withoutFlags } from '../parse.ts';
import { listPathsIn } from '../paths.ts';
import { cargoTest } from './cargo-test.ts';
import { clippy } from './clippy.ts';

export const rust: Ecosystem = {
  runners: { clippy, cargo_test: cargoTest },
  recognize([program, command, ...given]) {
    if (program !== 'cargo' || (command !== 'test' && command !== 'clippy') || given.includes('--no-run'))
      return undefined;
    // The lockfile has a check of its own, and the target is this machine.
    const args = withoutFlags(
      given,
      /^(?:|-[vq]+|--(?:verbose|quiet|locked|frozen|no-fail-fast|nocapture))$/,
      /^--(?:color|target)$/,
    );
    return {
      use: command === 'test' ? 'cargo_test' : 'clippy',
      args: args.at(-1) === '--' ? args.slice(0, -1) : args,
    };
  },
  tools: [
    {
      role: 'tests',
      checks: ['cargo_test'],
      settings: ['.cargo/config{,.toml}', '.config/{nextest.toml,insta.yaml}'],
      tests: ['*.snap'],
      code: ['*.rs'],
    },
    {
      role: 'checker',
      checks: ['clippy'],
      settings: ['{,.}{clippy,rustfmt}.toml', '.cargo/config{,.toml}'],
      suppressions: ['!?\\[(?:allow|expect)(?=\\()'],
      fileSuppressions: ['!'],
    },
  ],
  projects: { manifests: ['Cargo.toml'], seesNested: true },
  files: {
    source: ['*.rs'],
    packaging: ['Cargo.toml'],
    inlineTests: { files: /\.rs$/, start: /#\[cfg\(test\)\](?!\s*mod \w+;)/ },
  },
  commands: { allowed: ['cargo', 'rustc'], testCommands: ['cargo(?: run)? test'] },
  toolchain: {
    variables: ['CARGO_HOME', 'RUSTUP_HOME', 'RUSTUP_TOOLCHAIN'],
    networkVariables: ['CARGO_HTTP_CAINFO', 'CARGO_HTTP_PROXY'],
    homeSettings: ['.cargo/config.toml'],
    // The program of rustup stays the same while the versions behind it change.
    findInstalls({ env: { HOME = '/', RUSTUP_HOME = join(HOME, '.rustup') } }) {
      const compilers = listPathsIn(join(RUSTUP_HOME, 'toolchains')).map((folder) =>
        join(folder, 'bin', 'rustc'),
      );
      return [join(RUSTUP_HOME, 'settings.toml'), ...compilers];
    },
  },
  loadMutation: async () => (await import('./mutation.ts')).mutation,
  loadDialect: async () => (await import('./dialect.ts')).dialect,
  loadImportFinder: async () => (await import('./source-imports.ts')).findRustImports,
  loadTestSide: async () => (await import('./test-side.ts')).rustTestSide,
};
