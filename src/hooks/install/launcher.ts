import { delimiter, join } from 'node:path';
import { shellWord } from '../../core/text.ts';
import { packagePath } from '../../os/assets.ts';
import { findProgram, isExecutable } from '../../os/programs.ts';
import { type HookAgent, WIRING } from '../agents.ts';

const IN_PROJECT = 'node_modules/.bin/b3ubot';

interface Launcher {
  /** The shell text that starts b3ubot. */
  command: string;
  /** Whether it also works in someone else's clone. */
  isPortable: boolean;
}

/** The project's own copy, else the one on `PATH`, else this very one. `npx` would cost each tool call a second. */
export function launcherFor(agent: HookAgent, root: string, shell: NodeJS.ProcessEnv): Launcher {
  if (isExecutable(join(root, IN_PROJECT)))
    return { command: `${WIRING[agent].root}/${IN_PROJECT}`, isPortable: true };
  return isOnPath(shell)
    ? { command: 'b3ubot', isPortable: true }
    : { command: thisCopy(), isPortable: false };
}

/** A last line for a text that asks an agent to run b3ubot, where its shell would not find it. */
export function launcherHint(shell: NodeJS.ProcessEnv): string {
  return isOnPath(shell) ? '' : `\n\nHere, \`b3ubot\` is started as: ${thisCopy()}`;
}

/** `npx` and `npm run` put a `node_modules/.bin` on the `PATH` of their one command only. */
function isOnPath({ PATH }: NodeJS.ProcessEnv): boolean {
  const lasting = PATH?.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return findProgram('b3ubot', lasting?.join(delimiter), '/') !== undefined;
}

function thisCopy(): string {
  return `node ${shellWord(packagePath('bin/b3ubot.cjs'))}`;
}
