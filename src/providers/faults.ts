import { CONFIG_FILE } from '../model/config.ts';
import { Fault } from '../model/problem.ts';
import { type Setup, settingPath, timeLimitSeconds } from './kind.ts';

export function timedOut(setup: Setup, lastWords = ''): Fault {
  return new Fault(
    `The provider ${setup.name} timed out after ${timeLimitSeconds(setup)} s.${lastWords}`,
    `raise ${settingPath(setup, 'timeout')} in ${CONFIG_FILE}, then run this again`,
  );
}
