import { join } from 'node:path';
import { readText } from '../../os/files.ts';
import { type HookAgent, OWN_COMMAND, WIRING } from '../agents.ts';

export function holdsOwnHooks(root: string, agent: HookAgent): boolean {
  return OWN_COMMAND.test(readText(join(root, WIRING[agent].settings)) ?? '');
}
