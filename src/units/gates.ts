import { realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { BUILT_IN_NAMES, type Check, checkHash, defineCheck, type Gate } from '../core/check.ts';
import { type Config, configuredChecks } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import type { Ratification, Unit } from '../core/unit.ts';
import { suggestedCommand } from '../ecosystems/suggested-command.ts';
import { hashJson } from '../os/digest.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { detectInTree } from '../verify/detect-in-tree.ts';
import { inRunningOrder } from '../verify/gate-graph.ts';
import { currentUnit } from './find-unit.ts';
import { gatesOf, type NarrativeGate, requireMachineGates } from './step/gates.ts';
import { frozenText } from './step/records.ts';
import { readStep } from './step/stamps.ts';
import type { StepFile } from '../syntax/step-file/step-file.ts';

export interface GateSet {
  gates: Gate[];
  narrative: NarrativeGate[];
}

/** With no step file: the config's checks, or else the detected ones. Each is its own gate, by its own name. */
export function workspaceGates(workspace: Workspace, config: Config, tree: string): Gate[] {
  const named = configuredChecks(config);
  return (named.length > 0 ? named : detectInTree(workspace, tree)).map((check) => ({
    id: check.name,
    check,
  }));
}

export function noGatesFound({ root }: Workspace): UsageError {
  const { run, report } = suggestedCommand(root);
  const settings = [`run: [${run.join(', ')}]`, ...(report ? [`report: "${report}"`] : [])];
  const lines = ['checks:', '  test:', ...settings.map((setting) => `    ${setting}`)];
  const example = lines.map((line) => `\n  ${line}`).join('');
  return new UsageError(
    `no check is set up here that b3ubot knows, so nothing could call this green. Name one in b3ubot.yaml:\n${example}\n`,
    'write b3ubot.yaml, then: b3ubot doctor',
  );
}

export function stepGates(workspace: Workspace, step: StepFile, config: Config, tree: string): GateSet {
  const known = [...configuredChecks(config), ...detectInTree(workspace, tree)];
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
    step_hash: hashJson(frozenText(step)),
    checks_hash: hashJson(gates.map(({ check }) => checkHash(check))),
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
    configuredChecks(config).find(({ name }) => name === check.name) ??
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
      gatesOf(step, [...configuredChecks(config), ...ratification.gates.map(({ check }) => check)]),
    );
  }
  const edited = step_hash === ratification.step_hash ? `a check of ${unit.id} in b3ubot.yaml` : step.path;
  throw new UsageError(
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
    throw new UsageError(
      `there is no gate ${unknown}. The gates are: ${gates.map(({ id }) => id).join(', ')}`,
      'b3ubot gates',
    );
  }
  return gates.filter((gate) => names.length === 0 || names.some((name) => answersTo(gate, name)));
}

export interface GateList extends GateSet {
  /** Where they come from. */
  source: string;
}

/** The gates of a step file; else of the current unit; else of the workspace. Nothing is run. */
export async function listGates(session: Session, file: string | undefined): Promise<GateList> {
  const { workspace } = session;
  const config = readConfig(workspace);
  const { tree } = await takeSnapshot(workspace);
  const path = file === undefined ? currentUnit(session)?.step : relative(workspace.root, file);
  if (path !== undefined)
    return { source: path, ...stepGates(workspace, readStep(workspace, path), config, tree) };
  const gates = inRunningOrder(workspaceGates(workspace, config, tree));
  if (gates.length === 0) throw noGatesFound(workspace);
  return { source: config.checks ? 'b3ubot.yaml' : 'detection', gates, narrative: [] };
}

/** The file that a word names. A folder, or what may be a unit's name, gives `undefined`. */
export function stepFileNamed(word: string): string | undefined {
  const stats = statSync(word, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory() ? undefined : realpathSync(word);
  if (!/\/|\.(txt|md)$/i.test(word)) return undefined;
  throw new UsageError(`there is no file ${word}`, 'b3ubot gates steps/step.1.txt');
}
