import { join } from 'node:path';
import { isWithin, readStats, resolveLinks } from '../os/files.ts';
import type { Checkout } from '../repo/checkouts.ts';
import { findCheckout, isLinkedWorktree, listEnclosingCheckouts } from '../repo/checkouts.ts';
import type { Ports } from '../session/events.ts';
import type { Home } from '../store/home.ts';
import { homeFor } from '../store/home.ts';
import type { HookAgent } from './agents.ts';
import { WIRING } from './agents.ts';
import type { Payload } from './protocol.ts';

/** One call of a hook by an agent. */
export interface HookCall extends Pick<Ports, 'shell' | 'cwd'> {
  agent: HookAgent;
  payload: Payload;
}

/** The checkout in which the agent was started, where it says so, and else the one that it is in. */
export function findProject({ agent, shell, cwd }: HookCall): Checkout {
  const { projectVariable } = WIRING[agent];
  return findCheckout((projectVariable && shell[projectVariable]) || cwd);
}

/** The checkout that a call is about. An agent's `cd` does not take it out of its project, but a move to a linked worktree does. */
export function findCurrentCheckout(call: HookCall): Checkout {
  const here = findCheckout(call.cwd);
  return isLinkedWorktree(here) ? here : findProject(call);
}

/**
 * The checkout that holds a path, if work there is the project's: a worktree of it, a repository inside it, or one
 * with a config of its own. The checks of any other repository are not b3ubot's to run.
 */
export function findRelatedCheckout(project: Checkout, path: string): Checkout | undefined {
  const enclosing = listEnclosingCheckouts(path);
  const [nearest] = enclosing;
  if (!nearest) return isWithin(project.root, resolveLinks(path)) ? project : undefined;
  const isRelated =
    isWithin(project.root, nearest.root) ||
    enclosing.some(({ commonDir }) => commonDir === project.commonDir) ||
    readStats(join(nearest.root, 'b3ubot.yaml'));
  return isRelated ? nearest : undefined;
}

/** For reading, and for adding to a journal that is there. `locateWorkspace` makes a new worktree's home. */
export function checkoutHome({ root, gitDir }: Checkout, { shell }: HookCall): Home {
  return homeFor(root, gitDir, shell.B3UBOT_HOME);
}
