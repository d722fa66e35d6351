import { basename, resolve } from 'node:path';
import { BUILT_IN_NAMES } from '../../core/check.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { collect } from '../../ecosystems/index.ts';
import { oneOf } from '../../ecosystems/parse.ts';
import type { Site } from '../../ecosystems/runner.ts';
import { isWithin, readStats } from '../../os/files.ts';

const ALLOWED = oneOf([...BUILT_IN_NAMES, 'true', 'false', ...collect(({ commands }) => commands?.allowed)]);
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
  // A command from CI is a check only because each of its programs was recognised.
  if (site.check.ci || allow.includes(name) || ALLOWED.test(name)) return;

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
