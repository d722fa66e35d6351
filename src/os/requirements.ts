import { EnvironmentError } from '../core/errors.ts';
import { Git } from './git.ts';

/** The first whose `rev-parse` knows `--end-of-options`. */
const OLDEST_GIT = { major: 2, minor: 30 };

/** Checks are ended by process group, which Windows does not have. */
export function requirePlatform(platform: NodeJS.Platform = process.platform): void {
  if (platform === 'win32')
    throw new EnvironmentError('b3ubot does not run on Windows itself', 'run it inside WSL: wsl --install');
}

export function requireRecentGit(): void {
  const [, major = 0, minor = 0] = (/(\d+)\.(\d+)/.exec(new Git().lookUp(['version']).toString()) ?? []).map(
    Number,
  );
  if (major === 0 || major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor))
    return;
  const needed = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
  throw new EnvironmentError(`git ${major}.${minor} is too old`, `install git ${needed} or later`);
}
