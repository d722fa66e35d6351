import { CONFIG_FILE } from '../core/config/schema.ts';
import { EnvironmentError } from '../core/errors.ts';
import { type Setup, settingPath, timeLimitSeconds } from './kind.ts';

export function timedOut(setup: Setup, lastWords = ''): EnvironmentError {
  return new EnvironmentError(
    `The provider ${setup.name} timed out after ${timeLimitSeconds(setup)} s.${lastWords}`,
    `raise ${settingPath(setup, 'timeout')} in ${CONFIG_FILE}, then run this again`,
  );
}
