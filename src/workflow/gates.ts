import { detectedIn } from '../checks/detect-in-tree.ts';
import { suggestedCommand } from '../checks/suggested-command.ts';
import { BUILT_IN_NAMES, type Check, defineCheck, type Gate, substanceOf } from '../model/check.ts';
import { type Config, checksOf } from '../model/config.ts';
import { Refusal } from '../model/problem.ts';
import { gatesOf, type NarrativeGate, requireMachineGates } from '../model/step/gates.ts';
import { frozenText } from '../model/step/records.ts';
import type { StepFile } from '../model/step/step-file.ts';
import type { Ratification, Unit } from '../model/unit.ts';
import { digestOf } from '../system/digest.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readStep } from './step.ts';

export interface GateSet {
  gates: Gate[];
  narrative: NarrativeGate[];
}

/** With no step file: the config's checks, or else the detected ones. Each is its own gate, by its own name. */
export function workspaceGates(workspace: Workspace, config: Config, tree: string): Gate[] {
  const named = checksOf(config);
  return (named.length > 0 ? named : detectedIn(workspace, tree)).map((check) => ({ id: check.name, check }));
}

export function noGatesFound({ root }: Workspace): Refusal {
  const { run, report } = suggestedCommand(root);
  const settings = [`run: [${run.join(', ')}]`, ...(report ? [`report: "${report}"`] : [])];
  const lines = ['checks:', '  test:', ...settings.map((setting) => `    ${setting}`)];
  const example = lines.map((line) => `\n  ${line}`).join('');
  return new Refusal(
    `no check is set up here that b3ubot knows, so nothing could call this green. Name one in b3ubot.yaml:\n${example}\n`,
    'write b3ubot.yaml, then: b3ubot doctor',
  );
}

export function stepGates(workspace: Workspace, step: StepFile, config: Config, tree: string): GateSet {
  const known = [...checksOf(config), ...detectedIn(workspace, tree)];
  const found = gatesOf(step, known);
  requireMachineGates(step, found);
  const gates = found.machine.map(({ id, tier, check: name }): Gate => {
    const use = (tier !== 'T2' && BUILT_IN_NAMES.find((builtIn) => builtIn === name)) || 'script';
    const args = use === 'ledger_roundtrip' ? [step.path] : [];
    const defined = known.find((check) => check.name === name && check.tier === tier);
    return { id, check: defined ?? defineCheck({ name, tier, use, args }) };
  });
  return { gates, narrative: found.narrative };
}

export function frozenHashes(
  step: StepFile,
  gates: readonly Gate[],
): Pick<Ratification, 'step_hash' | 'checks_hash'> {
  return {
    step_hash: digestOf(frozenText(step)),
    checks_hash: digestOf(gates.map(({ check }) => substanceOf(check))),
  };
}

/** The ratified gates, with today's time limits. Refuses if what was frozen has been edited. */
export function frozenGates(
  workspace: Workspace,
  unit: Unit,
  ratification: Ratification,
  config: Config,
): Gate[] {
  const step = readStep(workspace, unit.step ?? '');
  const today = (check: Check): Check | undefined =>
    checksOf(config).find(({ name }) => name === check.name) ??
    (ratification.config.checks?.[check.name] ? undefined : check);
  const gates = ratification.gates.flatMap(({ id, check }) => {
    const current = today(check);
    return current ? { id, check: current } : [];
  });
  const { step_hash, checks_hash } = frozenHashes(step, gates);
  if (step_hash === ratification.step_hash && checks_hash === ratification.checks_hash) return gates;

  if (step_hash !== ratification.step_hash) {
    requireMachineGates(
      step,
      gatesOf(step, [...checksOf(config), ...ratification.gates.map(({ check }) => check)]),
    );
  }
  const edited = step_hash === ratification.step_hash ? `a check of ${unit.id} in b3ubot.yaml` : step.path;
  throw new Refusal(
    `${edited} was edited after it was ratified`,
    `undo the edit, or: b3ubot draft --amend ${unit.id} && b3ubot ratify ${unit.id}`,
  );
}

/** Each name is a gate's id or its check's. With no name, every gate. */
export function chosenGates<T extends Gate>(gates: readonly T[], names: readonly string[] = []): T[] {
  const answersTo = ({ id, check }: Gate, name: string): boolean =>
    [id, check.name].some((each) => each.toLowerCase() === name.toLowerCase());
  const unknown = names.find((name) => !gates.some((gate) => answersTo(gate, name)));
  if (unknown !== undefined) {
    throw new Refusal(
      `there is no gate ${unknown}. The gates are: ${gates.map(({ id }) => id).join(', ')}`,
      'b3ubot gates',
    );
  }
  return gates.filter((gate) => names.length === 0 || names.some((name) => answersTo(gate, name)));
}
