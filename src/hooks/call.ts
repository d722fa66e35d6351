import { join } from 'node:path';
import { readStats } from '../os/files.ts';
import { locateWorkspace } from '../repo/workspace.ts';
import type { Ports } from '../session/events.ts';
import { type HookAgent, WIRING } from './agents.ts';
import type { Payload } from './protocol.ts';

/** One call of a hook by an agent. */
export interface HookCall extends Pick<Ports, 'shell' | 'cwd'> {
  agent: HookAgent;
  payload: Payload;
}

/**
 * The folder whose workspace a call is about. An agent's `cd` does not take it out of its project,
 * but a move to a linked worktree does.
 */
export async function projectOf({ agent, shell, cwd }: HookCall): Promise<string> {
  const { projectVariable } = WIRING[agent];
  const project = projectVariable && shell[projectVariable];
  if (!project || project === cwd) return cwd;
  const gitDir = readStats(cwd) && (await locateWorkspace(cwd, undefined)).repository?.gitDir;
  return gitDir && readStats(join(gitDir, 'commondir')) ? cwd : project;
}
