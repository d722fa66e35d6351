import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { mapInTurn } from '../../core/collections.ts';
import { isOwnFile, stepNumberOf } from '../../core/paths.ts';
import { maskFor, secretValues } from '../../core/secrets/mask.ts';
import { shellWord } from '../../core/text.ts';
import { isOpen, type Unit } from '../../core/unit.ts';
import { isWithin, nearestFolder, readStats, resolveLinks } from '../../os/files.ts';
import { listOwnFiles } from '../../repo/own-files.ts';
import { locateWorkspace, type Workspace } from '../../repo/workspace.ts';
import { readUnits } from '../../store/units.ts';
import { readStep, STAMPS, stampedEnd } from '../../units/step/stamps.ts';
import { HOOK_AGENTS, holdsOwnHooks, WIRING } from '../agents.ts';
import { findCurrentCheckout, type HookCall } from '../call.ts';
import { launcherHint } from '../install/entries.ts';
import { withWorkspace } from '../turn.ts';
import type { Intent } from './intents.ts';
import { findPushDenial } from './push.ts';

/** Why the first intent that an agent may not carry out is denied, and what to do instead. */
export async function findDenial(intents: readonly Intent[], call: HookCall): Promise<string | undefined> {
  const at = (folder: string): Promise<Workspace> =>
    locateWorkspace(nearestFolder(folder), call.shell.B3UBOT_HOME);
  let project: Workspace | undefined;
  const deny = async (intent: Intent): Promise<string | undefined> => {
    switch (intent.kind) {
      case 'decide':
        return forThePerson(intent.typed, intent.does);
      case 'run':
        return isRatified(await at(intent.folder))
          ? undefined
          : forThePerson(intent.typed, 'would approve the plan');
      case 'push': {
        const denial = await withWorkspace(nearestFolder(intent.folder), call, (workspace) =>
          findPushDenial(workspace, intent, call.payload.conversation),
        );
        return denial && denial + launcherHint(call.shell);
      }
      case 'write':
      case 'remove':
        project ??= await at(findCurrentCheckout(call).root);
        return findEditDenial(project, intent);
      default:
        return undefined;
    }
  };
  const denial = (await mapInTurn(intents, deny)).find(Boolean);
  // It may quote a command whose variables were filled in.
  return denial && maskFor(secretValues(call.shell))(denial);
}

function forThePerson(typed: string, does: string): string {
  return `it ${does}, which only a person may do. Say why it is needed, and ask them to run this in their own terminal: ${typed}`;
}

function readOpenUnits({ home, branch }: Workspace): Unit[] {
  return readUnits(home, branch).filter(isOpen);
}

function isRatified(workspace: Workspace): boolean {
  const open = readOpenUnits(workspace);
  return open.length > 0 && open.every(({ state }) => state !== 'DRAFTING');
}

type FileIntent = Extract<Intent, { path: string }>;

/** The graphs, the diff, the retro and the frozen evidence, which b3ubot keeps beside a step. */
const BESIDE_A_STEP = /\.(?:dag|diff|retro\.txt|evidence\.jsonl)$/i;
const SETTINGS_FILES = HOOK_AGENTS.map((agent) => WIRING[agent].settings);

function findEditDenial(workspace: Workspace, edit: FileIntent): string | undefined {
  const { root, home } = workspace;
  const target = resolveLinks(edit.path);
  const evidence = resolveLinks(home.root);
  const isHit = pathMatcher(target, edit.kind);
  if (isWithin(evidence, target) || (readStats(evidence) && isHit(evidence)))
    return evidenceDenial(isWithin(root, evidence) ? relative(root, evidence) : evidence);

  const present = [...listOwnFiles(root), ...SETTINGS_FILES].filter((path) => isHit(join(root, path)));
  return [...new Set([...present, relative(root, target)])]
    .map((path) => findFileDenial(workspace, path, edit))
    .find(Boolean);
}

function findFileDenial(workspace: Workspace, path: string, edit: FileIntent): string | undefined {
  if (HOOK_AGENTS.some((agent) => WIRING[agent].settings === path && holdsOwnHooks(workspace.root, agent)))
    return `${path} holds the hooks that check your work. Ask the person to make this change.`;
  if (!isOwnFile(path)) return undefined;
  if (BESIDE_A_STEP.test(path)) return evidenceDenial(path);
  return stepNumberOf(path) === undefined ? undefined : findStepDenial(workspace, path, edit);
}

function findStepDenial(workspace: Workspace, path: string, edit: FileIntent): string | undefined {
  const unit = readUnits(workspace.home, workspace.branch).findLast(({ step }) => step === path);
  const isOver = readStats(join(workspace.root, path)) && stampedEnd(readStep(workspace, path));
  if (isOver) return `${path} is the record of finished work. Plan new work with: b3ubot draft -m "the goal"`;
  if (unit && unit.state !== 'DRAFTING')
    return `${path} was frozen when it was ratified. If the plan must change, ask the person to run: b3ubot draft --amend ${shellWord(unit.id)}`;
  const stamp = Object.values(STAMPS).find((title) => edit.kind === 'write' && edit.text.includes(title));
  return stamp && `only b3ubot writes an ${stamp}. Edit the rest of ${path}, and leave its records alone.`;
}

function evidenceDenial(path: string): string {
  return `${path} is evidence, which only b3ubot writes. To add to it, run: b3ubot check`;
}

/** A path may be a glob, and a removal takes all that is under it. */
function pathMatcher(target: string, kind: FileIntent['kind']): (path: string) => boolean {
  const isMatch = picomatch(kind === 'remove' ? [target, `${target}/**`] : target, {
    nocase: true,
    dot: !target.endsWith('/*'),
  });
  return (path) => isMatch(path) || (kind === 'remove' && isWithin(target, path));
}
