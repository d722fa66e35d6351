import { EnvironmentError } from '../core/errors.ts';

/** Checks are ended by process group, which Windows does not have. */
export function requirePlatform(platform: NodeJS.Platform = process.platform): void {
  if (platform === 'win32')
    throw new EnvironmentError('b3ubot does not run on Windows itself', 'run it inside WSL: wsl --install');
}
