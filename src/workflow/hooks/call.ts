import { join } from 'node:path';
import { type HookAgent, WIRING } from '../../model/hooks/agents.ts';
import type { Payload } from '../../model/hooks/payload.ts';
import { entryAt } from '../../system/files.ts';
import { locateWorkspace } from '../../workspace/workspace.ts';
import type { Ports } from '../ports.ts';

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
  const gitDir = entryAt(cwd) && (await locateWorkspace(cwd, undefined)).repository?.gitDir;
  return gitDir && entryAt(join(gitDir, 'commondir')) ? cwd : project;
}
