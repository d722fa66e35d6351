import { realpathSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import type { Result } from '../../core/result.ts';
import { sha256 } from '../../os/digest.ts';
import { filesUnder, listFolder, packagePath, readPackageFile, readStats, remove } from '../../os/files.ts';
import { readFile, writeFile } from '../../repo/own-files.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import { readConfig } from '../../session/config.ts';
import type { Session } from '../../session/session.ts';
import { recordAuditEvent } from '../../store/rows.ts';
import { FORMAT, parseStored } from '../../store/stored.ts';
import { currentUnit } from '../../units/find-unit.ts';
import { workspaceGates } from '../../verify/gates.ts';
import { chosenGates } from '../../verify/plan.ts';
import { HOOK_AGENTS, type HookAgent, holdsOwnHooks, WIRING } from '../agents.ts';
import { deadlineFor, findLauncher, hookSettings, settingsHeader } from './entries.ts';
import { SettingsFile } from './settings.ts';

export interface HookChange extends Result {
  /** The files that were written or removed. */
  files: string[];
}

export async function installHooks(session: Session, agent: HookAgent): Promise<HookChange> {
  const { title, settings, approval } = WIRING[agent];
  requireProject(session);
  const installation = new Installation(session);
  const file = new SettingsFile(settings, installation.read(settings));
  const launcher = findLauncher(agent, installation.root, session.shell);
  const deadline = await stopDeadline(session, installation);
  installation.put(settings, file.withHooks(hookSettings(agent, launcher.command, deadline)).text);
  replaceSkill(installation, skillFolder(agent), readShippedSkill());

  if (!launcher.isPortable)
    installation.warn(
      `b3ubot is neither on PATH nor a dependency of this project, so the hooks start it as \`${launcher.command}\`. Install it and run this again before you commit ${settings}`,
    );
  if (file.turnsHooksOff)
    installation.warn(`${settings} turns all hooks off, so these will not run until you change that`);
  const files = installation.apply();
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
    const isLink = readStats(join(installation.root, settings))?.isSymbolicLink();
    installation.put(settings, isLink || file.saysMoreThan(settingsHeader(agent)) ? file.text : undefined);
  }
  // Several agents read one skills folder.
  const inUse = hooked.filter((agent) => !asked.includes(agent)).map(skillFolder);
  for (const folder of new Set(asked.map(skillFolder))) {
    if (!inUse.includes(folder)) replaceSkill(installation, folder, new Map());
  }

  const places = leaving.map((agent) => WIRING[agent].settings).join(', ');
  const message = places ? `the hooks are gone from ${places}` : 'there were no hooks of b3ubot to remove';
  return { outcome: 'green', message, files: installation.apply() };
}

/** An agent reads the settings in the home folder for every project, and its hooks would judge all of it. */
function requireProject({ workspace: { root }, shell: { HOME } }: Session): void {
  if (!HOME || !readStats(HOME) || realpathSync(HOME) !== root) return;
  throw new UsageError(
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

/** The files that `hook install` or `uninstall` changes. Nothing is written until all of it is known to work. */
class Installation {
  readonly root: string;
  readonly #session: Session;
  readonly #changes = new Map<string, string | undefined>();

  constructor(session: Session) {
    this.#session = session;
    this.root = session.workspace.root;
  }

  read(path: string): string | undefined {
    if (this.#changes.has(path)) return this.#changes.get(path);
    return readFile(this.#session.workspace, path, LIMITS.agentSettingsBytes);
  }

  /** With no text, the file goes. */
  put(path: string, text: string | undefined): void {
    if (text !== this.read(path)) this.#changes.set(path, text);
  }

  warn(text: string): void {
    this.#session.emit({ kind: 'warning', text });
  }

  /** Gives the paths that it changed. */
  apply(): string[] {
    for (const [path, text] of this.#changes) {
      if (text === undefined) this.#delete(path);
      else writeFile(this.#session.workspace, path, text);
    }
    return [...this.#changes.keys()];
  }

  #delete(path: string): void {
    recordAuditEvent(this.#session.workspace.home, { op: 'delete', path });
    remove(join(this.root, path));
    for (let folder = dirname(path); folder !== '.' && this.#isEmpty(folder); folder = dirname(folder))
      rmdirSync(join(this.root, folder));
  }

  #isEmpty(folder: string): boolean {
    const path = join(this.root, folder);
    return readStats(path)?.isDirectory() === true && listFolder(path).length === 0;
  }
}

const SKILL = 'assets/skill';

/** Holds the hash of each file as it was installed, which tells an older release's file from an edited one. */
const RECEIPT = '.installed';
const receiptSchema = z.object({ files: z.record(z.string(), z.string()) });

/** The skill that ships in the package, by the paths inside its folder. */
function readShippedSkill(): Map<string, string> {
  const names = [...filesUnder(packagePath(SKILL))].sort();
  return new Map(names.map((name) => [name, readPackageFile(`${SKILL}/${name}`)]));
}

/** Makes the skill in `folder` these files. One that the person wrote or edited stays as it is. */
function replaceSkill(installation: Installation, folder: string, files: Map<string, string>): void {
  const receipt = join(folder, RECEIPT);
  const installed = parseStored(receipt, installation.read(receipt) ?? '', receiptSchema)?.files ?? {};
  const present = filesUnder(join(installation.root, folder));
  for (const name of new Set([
    ...files.keys(),
    ...[...present].filter((each) => Object.hasOwn(installed, each)),
  ])) {
    const path = join(folder, name);
    const text = installation.read(path);
    const ours = [installed[name], hashText(files.get(name) ?? '')];
    if (text === undefined || ours.includes(hashText(text))) installation.put(path, files.get(name));
    else installation.warn(`${path} was edited, so it is left as it is`);
  }
  const hashes = Object.fromEntries([...files].map(([name, text]) => [name, hashText(text)]));
  const record = `${JSON.stringify({ schema: FORMAT, files: hashes }, null, 2)}\n`;
  installation.put(receipt, files.size > 0 ? record : undefined);
}

/** A checkout may have changed the line ends. */
function hashText(text: string): string {
  return sha256(text.replaceAll('\r\n', '\n'));
}
