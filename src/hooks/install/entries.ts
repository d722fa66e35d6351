import { delimiter, join } from 'node:path';
import type { Gate } from '../../core/check.ts';
import { shellWord } from '../../core/text.ts';
import { packagePath } from '../../os/files.ts';
import { findProgram, isExecutable } from '../../os/programs.ts';
import { HOOKS, type Hook, type HookAgent, WIRING } from '../agents.ts';
import type { HookSettings } from './settings.ts';

/** Inside the 600 s that Claude Code and Codex give a hook that names no limit. */
export const DEFAULT_DEADLINE_SECONDS = 570;

/** What the agent allows beyond b3ubot's own deadline, so that b3ubot is the one to say what happened. */
const MARGIN_SECONDS = 30;
const QUICK_HOOK_SECONDS = 60;

/** Time for every gate to use its whole limit twice: on the tree, then on the base or in a replay. */
export function deadlineFor(gates: readonly Gate[]): number {
  const total = gates.reduce((sum, { check }) => sum + check.timeout, 0);
  return Math.max(DEFAULT_DEADLINE_SECONDS, Math.ceil(2 * total));
}

export function settingsHeader(agent: HookAgent): HookSettings['header'] {
  return agent === 'cursor' ? { version: 1 } : {};
}

/** `launcher` is the shell text that starts b3ubot. */
export function hookSettings(agent: HookAgent, launcher: string, deadline: number): HookSettings {
  const { events, tools, ticks } = WIRING[agent];
  const hookEntry = (hook: Hook): unknown => {
    const command = `${launcher} hook ${hook} --agent ${agent}${hook === 'stop' ? ` --deadline ${deadline}` : ''}`;
    const timeout = ticks * (hook === 'stop' ? deadline + MARGIN_SECONDS : QUICK_HOOK_SECONDS);
    const matcher = hook === 'pre-tool-use' ? { matcher: tools } : {};
    // Cursor's own cap of five follow-ups would cut a larger `max_repairs` short.
    if (agent === 'cursor')
      return { command, timeout, ...matcher, ...(hook === 'stop' && { loop_limit: null }) };
    return { ...matcher, hooks: [{ type: 'command', command: `${command} || ${fallback(hook)}`, timeout }] };
  };
  const entries = Object.fromEntries(HOOKS.map((hook) => [events[hook], hookEntry(hook)]));
  return { header: settingsHeader(agent), entries };
}

/** Where b3ubot is not installed, one agent would pass in silence and another would block for ever. */
function fallback(hook: Hook): string {
  const note = { systemMessage: 'b3ubot: NOT VERIFIED, since b3ubot could not start. Is it installed?' };
  return `echo ${shellWord(JSON.stringify(hook === 'stop' ? note : {}))}`;
}

const IN_PROJECT = 'node_modules/.bin/b3ubot';

interface Launcher {
  /** The shell text that starts b3ubot. */
  command: string;
  /** Whether it also works in someone else's clone. */
  isPortable: boolean;
}

/** The project's own copy, else the one on `PATH`, else this very one. `npx` would cost each tool call a second. */
export function findLauncher(agent: HookAgent, root: string, env: NodeJS.ProcessEnv): Launcher {
  if (isExecutable(join(root, IN_PROJECT)))
    return { command: `${WIRING[agent].root}/${IN_PROJECT}`, isPortable: true };
  return isOnPath(env) ? { command: 'b3ubot', isPortable: true } : { command: thisCopy(), isPortable: false };
}

/** A last line for a text that asks an agent to run b3ubot, where its shell would not find it. */
export function launcherHint(env: NodeJS.ProcessEnv): string {
  return isOnPath(env) ? '' : `\n\nHere, \`b3ubot\` is started as: ${thisCopy()}`;
}

/** `npx` and `npm run` put a `node_modules/.bin` on the `PATH` of their one command only. */
function isOnPath({ PATH }: NodeJS.ProcessEnv): boolean {
  const lasting = PATH?.split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return findProgram('b3ubot', lasting?.join(delimiter), '/') !== undefined;
}

function thisCopy(): string {
  return `node ${shellWord(packagePath('bin/b3ubot.cjs'))}`;
}
