import { join } from 'node:path';
import { type HookAgent, OWN_COMMAND, WIRING } from '../../model/hooks/agents.ts';
import { readText } from '../../system/files.ts';

export function holdsOwnHooks(root: string, agent: HookAgent): boolean {
  return OWN_COMMAND.test(readText(join(root, WIRING[agent].settings)) ?? '');
}
