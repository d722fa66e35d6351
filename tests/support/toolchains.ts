import { spawnSync } from 'node:child_process';
import { TestRunner } from 'vitest';

const PROBES = {
  python: ['python3', '--version'],
  pytest: ['python3', '-c', 'import pytest'],
  django: ['python3', '-c', 'import django'],
  ruff: ['ruff', '--version'],
  mypy: ['python3', '-c', 'import mypy'],
  cc: ['cc', '--version'],
  go: ['go', 'version'],
  cargo: ['cargo', '--version'],
  clippy: ['cargo', 'clippy', '--version'],
  'golangci-lint': ['golangci-lint', '--version'],
  bun: ['bun', '--version'],
  deno: ['deno', '--version'],
  rspec: ['rspec', '--version'],
  minitest: ['ruby', '-rminitest', '-rrake', '-rbundler', '-e', ''],
  phpunit: ['phpunit', '--version'],
  maven: ['sh', '-c', 'mvn --version && test -d /usr/share/maven-repo/org/apache/maven/surefire'],
  gradle: ['sh', '-c', 'gradle --version && test -f /usr/share/java/junit4.jar'],
  dotnet: ['dotnet', '--version'],
  cmake: ['cmake', '--version'],
  bubblewrap: ['bwrap', '--unshare-user', '--unshare-net', '--ro-bind', '/', '/', 'true'],
  postgresql: ['sh', '-c', 'test -x "$(pg_config --bindir)/initdb"'],
  tmux: ['tmux', '-V'],
  chromium: ['chromium', '--version'],
  actionlint: ['actionlint', '--version'],
  jq: ['jq', '--version'],
};

const installed = new Map();

/** Skips the running test, with the reason, unless these toolchains are here. CI allows no skip. */
export function needs(...toolchains) {
  for (const name of toolchains) {
    const [program, ...args] = PROBES[name];
    if (!installed.has(name)) installed.set(name, spawnSync(program, args).status === 0);
    if (installed.get(name)) continue;
    if (process.env.B3UBOT_TEST_NO_SKIP) throw new Error(`${name} is not installed, and no skip is allowed`);
    TestRunner.getCurrentTest().context.skip(`${name} is not installed`);
  }
}
