import { UsageError } from '../core/errors.ts';
import type { Result } from '../core/result.ts';
import type { Narrative, Unit } from '../core/unit.ts';
import type { Workspace } from '../repo/workspace.ts';
import { activePrompter } from '../session/session.ts';
import { parseGates } from './step/gates.ts';
import { readStep } from './step/stamps.ts';
import type { UnitWriter } from './unit-writer.ts';

/** These gates, with what a person has said of them on this tree. */
export function withAnswers(
  gates: readonly Narrative[],
  { judged }: Unit,
  tree: string | undefined,
): Narrative[] {
  const answered = judged && judged.tree === tree ? judged.gates : [];
  return gates.map(
    ({ id, text }) => answered.find((gate) => gate.id === id && gate.text === text) ?? { id, text },
  );
}

/** A ratified unit's narrative gates. A step that cannot be read is refused by whatever needs it. */
export function readNarrative(
  workspace: Workspace,
  unit: Unit,
  tree = unit.passes.at(-1)?.tree,
): Narrative[] {
  const { step, ratification } = unit;
  if (!step || !ratification) return [];
  try {
    const checks = ratification.gates.map(({ check }) => check);
    return withAnswers(parseGates(readStep(workspace, step), checks).narrative, unit, tree);
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

/** Puts the gates that are not confirmed to the person, if one is there, and records what they say. */
export async function judgeNarrative(writer: UnitWriter, tree: string): Promise<void> {
  const { session, unit } = writer;
  const gates = readNarrative(session.workspace, unit, tree);
  const open = gates.filter(({ holds }) => !holds);
  const answers = open.length > 0 ? await activePrompter(session)?.judge(open) : undefined;
  if (!answers) return;
  const judged = gates.map((gate) => (gate.holds ? gate : { ...gate, holds: answers[open.indexOf(gate)] }));
  writer.save({ judged: { tree, gates: judged } });
}

/** A person's no stands until the tree changes or they take it back. No flag overrules it. */
export function findObjection(
  workspace: Workspace,
  unit: Unit,
): Pick<Result, 'message' | 'next'> | undefined {
  const unmet = readNarrative(workspace, unit).filter(({ holds }) => holds === false);
  if (unmet.length === 0) return undefined;
  return {
    message: `a person found that ${unmet.map(({ id }) => id).join(', ')} ${unmet.length > 1 ? 'do' : 'does'} not hold`,
    next: `mend it, then: b3ubot run ${unit.id}   (or answer again, at a terminal: b3ubot close ${unit.id})`,
  };
}
