import { basename, resolve } from 'node:path';
import { BUILT_IN_NAMES } from '../../core/check.ts';
import { EnvironmentError } from '../../core/errors.ts';
import type { Site } from '../../ecosystems/adapter.ts';
import { isWithin, readStats } from '../../os/files.ts';

const TOOLCHAINS = new Set<string>([
  ...BUILT_IN_NAMES,
  ...['python', 'pyright', 'flake8', 'pylint', 'black', 'tox', 'nox', 'uv', 'poetry'],
  ...['node', 'npm', 'npx', 'pnpm', 'yarn', 'bun', 'deno', 'prettier', 'tape'],
  ...['go', 'gofmt', 'cargo', 'rustc', 'cmake', 'make', 'ninja'],
  ...['mvn', 'mvnw', 'gradle', 'gradlew', 'java', 'dotnet', 'ruby', 'bundle', 'rake', 'true', 'false'],
]);
const SHELLS = new Set(['sh', 'bash']);

/** Throws unless a check may start this command. It stops mistakes, and is no sandbox. */
export function requireAllowed(
  argv: readonly string[],
  cwd: string,
  site: Site,
  allow: readonly string[],
): void {
  const [program = '', firstArgument] = argv;
  const name = basename(program);
  if (allow.includes(name) || TOOLCHAINS.has(name.replace(/^python[\d.]+$/, 'python'))) return;

  const path = resolve(cwd, program);
  if (site.check.tier === 'T2' && program.includes('/') && isWithin(site.root, path)) return;

  const remedy = `add \`allow: [${name}]\` to b3ubot.yaml`;
  if (!SHELLS.has(name)) throw new EnvironmentError(`${name} is not on the allowlist`, remedy);
  if (firstArgument === undefined || firstArgument.startsWith('-')) {
    throw new EnvironmentError(
      `${name} may only run a script file`,
      `put the commands in a script, or ${remedy}`,
    );
  }
  if (!readStats(resolve(cwd, firstArgument))) {
    throw new EnvironmentError(
      `the script ${firstArgument} does not exist`,
      'create it, or correct its path',
    );
  }
}
