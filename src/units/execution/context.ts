import { mapInTurn } from '../../core/collections.ts';
import { type Config, configuredChecks } from '../../core/config/schema.ts';
import type { GateResult } from '../../core/gate-result.ts';
import { isUnder } from '../../core/paths.ts';
import { clip, listSome } from '../../core/text.ts';
import { type Execution, type Patch, providersProposals, type Unit } from '../../core/unit.ts';
import { asData, prompt } from '../../providers/prompts.ts';
import { readDiff } from '../../repo/patches.ts';
import { readChanges, readFromTree } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { heldOutPaths } from '../../session/config.ts';
import { forAProvider, formatDiagnostics } from '../../verify/diagnostics.ts';
import { frozenText } from '../step/records.ts';
import { readStep } from '../step/stamps.ts';

const LONGEST = { guidance: 16_000, change: 16_000, targets: 12_000, earlierRepair: 3000 };
const GUIDANCE_FILES = ['AGENTS.md', 'CLAUDE.md'];

/** What a provider is told about the unit, whichever attempt it is. The first entry is the task. */
export async function assembleContext(
  workspace: Workspace,
  unit: Unit,
  config: Config,
  tree: string,
): Promise<string[]> {
  const { step, ratification } = unit;
  const answers =
    ratification?.answers.map(({ id, question, answer }) => `- ${id} ${question} Answer: ${answer}`) ?? [];
  return [
    `Task: ${unit.goal || `carry out ${step}`}`,
    prompt('edit'),
    step
      ? `The ratified plan, ${step}. Its LOCKs are binding.\n\n${frozenText(readStep(workspace, step))}`
      : await changeSoFar(workspace, unit, config, tree),
    answers.length > 0 ? `A person settled its open questions:\n${answers.join('\n')}` : '',
    guidanceIn(workspace, tree),
    targetsEntry(unit),
    ratification?.terms?.needs_proof ? prompt('proof') : '',
  ].filter(Boolean);
}

/** The entries of one call. */
export function contextOfCall({ context: [task = '', ...rest], feedback, repair }: Execution): string[] {
  return [repair > 0 ? `${task} [repair ${repair}: verification failed]` : task, ...rest, ...feedback];
}

export async function diagnosticsEntry(
  workspace: Workspace,
  unit: Unit,
  gates: readonly GateResult[],
): Promise<string> {
  const earlier = await mapInTurn(providersProposals(unit).slice(-3), async (proposal) => {
    const after = unit.passes.findLast(({ tree }) => tree === proposal.to);
    const red = after?.gates.filter(({ verdict }) => verdict === 'fail' || verdict === 'weakened') ?? [];
    const names = red
      .map(forAProvider)
      .flatMap(({ id, tier, failures, weakened }) =>
        tier === 'T3' ? id : [...failures, ...weakened].map((item) => item.id),
      );
    const who = proposal.repair > 0 ? `Repair ${proposal.repair}` : 'The first attempt';
    const outcome = names.length > 0 ? ` After it, these were not green: ${listSome(names)}.` : '';
    return `${who} made this change, which is in the tree.${outcome}\n${await patchAsData(workspace, proposal, LONGEST.earlierRepair)}`;
  });
  return prompt('repair', { diagnostics: asData(formatDiagnostics(gates)), history: earlier.join('\n\n') });
}

/** The note holds for every later call. */
export function noteEntry(note: string): string {
  return `A person sent an earlier proposal back, and says: ${note}`;
}

/** A proposal is not kept in the provider's copy if the person has edited one of its files since. */
export async function sentBackEntry(
  workspace: Workspace,
  proposal: Patch & { findings: string },
  isKept: boolean,
): Promise<string> {
  const where = isKept
    ? 'It is still in your files, and counts as part of your next one: change what the person asks for, and keep the rest.'
    : 'It is not in your files, which a person has edited since.';
  const found =
    proposal.findings &&
    `\n\nThe checks found this in it, which is to be mended too:\n${asData(proposal.findings)}`;
  return `This proposal was sent back. ${where}\n${await patchAsData(workspace, proposal, LONGEST.change)}${found}`;
}

function targetsEntry({ ratification }: Unit): string {
  if (!ratification?.targets) return '';
  const targets = asData(clip(ratification.targets, LONGEST.targets));
  return `These were red before the work, and must pass after it:\n\n${targets}`;
}

async function changeSoFar(
  workspace: Workspace,
  { base }: Unit,
  config: Config,
  tree: string,
): Promise<string> {
  const hidden = heldOutPaths(workspace.root, configuredChecks(config));
  const paths = readChanges(workspace, base?.tree ?? tree, tree)
    .map(({ path }) => path)
    .filter((path) => !hidden.some((top) => isUnder(top, path)));
  if (!base || paths.length === 0) return '';
  const { patch } = await readDiff(workspace, base.tree, tree, paths.slice(0, 200));
  return `A person's uncommitted change is in the tree. Keep its intent.\n${asData(clip(patch, LONGEST.change))}`;
}

function guidanceIn(workspace: Workspace, tree: string): string {
  for (const name of GUIDANCE_FILES) {
    const text = readFromTree(workspace, tree, name);
    if (text?.trim())
      return `The repository's own guidance, from ${name}:\n\n${clip(text, LONGEST.guidance)}`;
  }
  return '';
}

async function patchAsData(workspace: Workspace, { before, after }: Patch, longest: number): Promise<string> {
  return asData(clip((await readDiff(workspace, before, after)).patch, longest));
}
