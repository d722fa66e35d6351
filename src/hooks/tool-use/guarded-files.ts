import { realpathSync } from 'node:fs';
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { shellWord } from '../../core/text.ts';
import { isWithin, nearestFolder, readStats } from '../../os/files.ts';
import { isOwnFile, listOwnFiles } from '../../repo/own-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { readUnits } from '../../store/units.ts';
import { readStep, STAMPS, stampedEnd } from '../../units/step/stamps.ts';
import { stepNumberOf } from '../../syntax/step-file/step-file.ts';
import { HOOK_AGENTS, WIRING } from '../agents.ts';
import { holdsOwnHooks } from '../install/installed.ts';
import type { Intent } from './intents.ts';

type Edit = Extract<Intent, { path: string }>;

/** The graphs, the diff, the retro and the frozen evidence, which b3ubot keeps beside a step. */
const BESIDE_A_STEP = /\.(?:dag|diff|retro\.txt|evidence\.jsonl)$/i;
const SETTINGS_FILES = HOOK_AGENTS.map((agent) => WIRING[agent].settings);

export function objectionToEdit(workspace: Workspace, edit: Edit): string | undefined {
  const { root, home } = workspace;
  const target = withoutLinks(edit.path);
  const evidence = withoutLinks(home.root);
  const isHit = reachOf(target, edit.kind);
  if (isWithin(evidence, target) || (readStats(evidence) && isHit(evidence)))
    return isEvidence(isWithin(root, evidence) ? relative(root, evidence) : evidence);

  const present = [...listOwnFiles(root), ...SETTINGS_FILES].filter((path) => isHit(join(root, path)));
  return [...new Set([...present, relative(root, target)])]
    .map((path) => objectionAt(workspace, path, edit))
    .find(Boolean);
}

function objectionAt(workspace: Workspace, path: string, edit: Edit): string | undefined {
  if (HOOK_AGENTS.some((agent) => WIRING[agent].settings === path && holdsOwnHooks(workspace.root, agent)))
    return `${path} holds the hooks that check your work. Ask the person to make this change.`;
  if (!isOwnFile(path)) return undefined;
  if (BESIDE_A_STEP.test(path)) return isEvidence(path);
  return stepNumberOf(path) === undefined ? undefined : objectionToStepEdit(workspace, path, edit);
}

function objectionToStepEdit(workspace: Workspace, path: string, edit: Edit): string | undefined {
  const unit = readUnits(workspace.home, workspace.branch).findLast(({ step }) => step === path);
  const isOver = readStats(join(workspace.root, path)) && stampedEnd(readStep(workspace, path));
  if (isOver) return `${path} is the record of finished work. Plan new work with: b3ubot draft -m "the goal"`;
  if (unit && unit.state !== 'DRAFTING')
    return `${path} was frozen when it was ratified. If the plan must change, ask the person to run: b3ubot draft --amend ${shellWord(unit.id)}`;
  const stamp = Object.values(STAMPS).find((title) => edit.kind === 'write' && edit.text.includes(title));
  return stamp && `only b3ubot writes an ${stamp}. Edit the rest of ${path}, and leave its records alone.`;
}

function isEvidence(path: string): string {
  return `${path} is evidence, which only b3ubot writes. To add to it, run: b3ubot check`;
}

/** A path may be a glob, and a removal takes all that is under it. */
function reachOf(target: string, kind: Edit['kind']): (path: string) => boolean {
  const isMatch = picomatch(kind === 'remove' ? [target, `${target}/**`] : target, {
    nocase: true,
    dot: !target.endsWith('/*'),
  });
  return (path) => isMatch(path) || (kind === 'remove' && isWithin(target, path));
}

function withoutLinks(path: string): string {
  const folder = nearestFolder(path);
  return join(realpathSync(folder), relative(folder, path));
}
