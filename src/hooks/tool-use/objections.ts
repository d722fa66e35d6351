import { mapInTurn } from '../../core/async.ts';
import { maskFor, secretValues } from '../../core/secrets/mask.ts';
import { shellWord } from '../../core/text.ts';
import { isOpen, type Unit } from '../../core/unit.ts';
import { nearestFolder, remove } from '../../os/files.ts';
import { processScratch } from '../../repo/scratch/area.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import { locateWorkspace, type Workspace } from '../../repo/workspace.ts';
import { readUnits } from '../../store/units.ts';
import { type HookCall, projectOf } from '../call.ts';
import { launcherHint } from '../install/launcher.ts';
import { objectionToEdit } from './guarded-files.ts';
import type { Intent } from './intents.ts';

/** Why the first intent that an agent may not carry out is denied, and what to do instead. */
export async function objectionTo(intents: readonly Intent[], call: HookCall): Promise<string | undefined> {
  const at = (folder: string): Promise<Workspace> =>
    locateWorkspace(nearestFolder(folder), call.shell.B3UBOT_HOME);
  let project: Workspace | undefined;
  const objectionToOne = async (intent: Intent): Promise<string | undefined> => {
    switch (intent.kind) {
      case 'decide':
        return forThePerson(intent.typed, intent.does);
      case 'run':
        return isRatified(await at(intent.folder))
          ? undefined
          : forThePerson(intent.typed, 'would approve the plan');
      case 'publish': {
        const objection = await objectionToPublishing(await at(intent.folder), intent.verb);
        return objection && objection + launcherHint(call.shell);
      }
      default:
        project ??= await at(await projectOf(call));
        return objectionToEdit(project, intent);
    }
  };
  const objection = (await mapInTurn(intents, objectionToOne)).find(Boolean);
  // It may quote a command whose variables were filled in.
  return objection && maskFor(secretValues(call.shell))(objection);
}

function forThePerson(typed: string, does: string): string {
  return `it ${does}, which only a person may do. Say why it is needed, and ask them to run this in their own terminal: ${typed}`;
}

function openUnits({ home, branch }: Workspace): Unit[] {
  return readUnits(home, branch).filter(isOpen);
}

function isRatified(workspace: Workspace): boolean {
  const open = openUnits(workspace);
  return open.length > 0 && open.every(({ state }) => state !== 'DRAFTING');
}

async function objectionToPublishing(workspace: Workspace, verb: string): Promise<string | undefined> {
  const open = openUnits(workspace);
  const unit = open[(await mapInTurn(open, (each) => isVerified(workspace, each))).indexOf(false)];
  if (!unit) return undefined;
  const standing =
    unit.state === 'RETRO' ? 'has changed since it was verified' : `is in ${unit.state} and not verified`;
  return `${unit.id} ${standing}, so \`git ${verb}\` must wait. ${wayToVerify(unit)}`;
}

async function isVerified(workspace: Workspace, { state, passes }: Unit): Promise<boolean> {
  if (state !== 'RETRO') return false;
  try {
    return passes.at(-1)?.tree === (await takeSnapshot(workspace)).tree;
  } finally {
    remove(processScratch(workspace));
  }
}

function wayToVerify({ id, state }: Unit): string {
  const name = shellWord(id);
  const verify = `b3ubot verify ${name} --yes`;
  const first = 'First run, as a command of its own:';
  if (state === 'DRAFTING') return `First ask the person to run: b3ubot ratify ${name}`;
  if (state === 'RETRO') return `${first} b3ubot close ${name} --reverify --yes`;
  return state === 'VERIFYING'
    ? `${first} ${verify}`
    : `${first} b3ubot execute ${name} --adopt --yes && ${verify}`;
}
