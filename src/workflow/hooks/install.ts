import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { HOOK_AGENTS, type HookAgent, WIRING } from '../../model/hooks/agents.ts';
import { deadlineFor, hookSettings, settingsHeader } from '../../model/hooks/entries.ts';
import { SettingsFile } from '../../model/hooks/settings.ts';
import { Refusal } from '../../model/problem.ts';
import { entryAt } from '../../system/files.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { readConfig } from '../config.ts';
import { currentUnit } from '../find-unit.ts';
import { chosenGates, workspaceGates } from '../gates.ts';
import type { Result } from '../result.ts';
import type { Session } from '../session.ts';
import { Installation } from './installation.ts';
import { holdsOwnHooks } from './installed.ts';
import { launcherFor } from './launcher.ts';
import { replaceSkill, shippedSkill } from './skill.ts';

export interface HookChange extends Result {
  /** The files that were written or removed. */
  files: string[];
}

export async function installHooks(session: Session, agent: HookAgent): Promise<HookChange> {
  const { title, settings, approval } = WIRING[agent];
  requireProject(session);
  const installation = new Installation(session);
  const file = new SettingsFile(settings, installation.read(settings));
  const launcher = launcherFor(agent, installation.root, session.shell);
  const deadline = await stopDeadline(session, installation);
  installation.put(settings, file.withHooks(hookSettings(agent, launcher.command, deadline)).text);
  replaceSkill(installation, skillFolder(agent), shippedSkill());

  if (!launcher.isPortable)
    installation.warn(
      `b3ubot is neither on PATH nor a dependency of this project, so the hooks start it as \`${launcher.command}\`. Install it and run this again before you commit ${settings}`,
    );
  if (file.turnsHooksOff)
    installation.warn(`${settings} turns all hooks off, so these will not run until you change that`);
  const files = installation.carryOut();
  const standing = files.length > 0 ? 'now has' : 'already has';
  const message = `${title} ${standing} the hooks, in ${settings}, and the skill, in ${skillFolder(agent)}. The gates get ${deadline} s at each stop`;
  return { outcome: 'green', message, next: approval, files };
}

/** With no agent named, from every one that has them. */
export function uninstallHooks(session: Session, named: HookAgent | undefined): HookChange {
  const installation = new Installation(session);
  const asked = named ? [named] : HOOK_AGENTS;
  const hooked = HOOK_AGENTS.filter((agent) => holdsOwnHooks(installation.root, agent));
  const leaving = hooked.filter((agent) => asked.includes(agent));
  for (const agent of leaving) {
    const { settings } = WIRING[agent];
    const file = new SettingsFile(settings, installation.read(settings)).withoutHooks();
    const isLink = entryAt(join(installation.root, settings))?.isSymbolicLink();
    installation.put(settings, isLink || file.saysMoreThan(settingsHeader(agent)) ? file.text : undefined);
  }
  // Several agents read one skills folder.
  const inUse = hooked.filter((agent) => !asked.includes(agent)).map(skillFolder);
  for (const folder of new Set(asked.map(skillFolder))) {
    if (!inUse.includes(folder)) replaceSkill(installation, folder, new Map());
  }

  const places = leaving.map((agent) => WIRING[agent].settings).join(', ');
  const message = places ? `the hooks are gone from ${places}` : 'there were no hooks of b3ubot to remove';
  return { outcome: 'green', message, files: installation.carryOut() };
}

/** An agent reads the settings in the home folder for every project, and its hooks would judge all of it. */
function requireProject({ workspace: { root }, shell: { HOME } }: Session): void {
  if (!HOME || !entryAt(HOME) || realpathSync(HOME) !== root) return;
  throw new Refusal(
    'this is your home folder, and hooks belong to one project',
    'run this inside the project',
  );
}

function skillFolder(agent: HookAgent): string {
  return `${WIRING[agent].skills}/b3ubot`;
}

async function stopDeadline(session: Session, installation: Installation): Promise<number> {
  const { workspace } = session;
  const config = readConfig(workspace);
  const gates = workspaceGates(workspace, config, (await takeSnapshot(workspace)).tree);
  const ratified = currentUnit(session)?.ratification?.gates ?? [];
  if (gates.length + ratified.length === 0)
    installation.warn('no check is set up here, so no turn can be verified yet: see b3ubot doctor');
  return Math.max(deadlineFor(chosenGates(gates, config.hook?.gates)), deadlineFor(ratified));
}
