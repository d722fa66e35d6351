import { realpathSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { BUILT_IN_NAMES, type Check, checkHash, defineCheck, type Gate } from '../core/check.ts';
import { type Config, configuredChecks } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import type { NotRun } from '../core/not-run.ts';
import type { Ratification, Unit } from '../core/unit.ts';
import { hashJson } from '../os/digest.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import { readConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import type { StepFile } from '../syntax/step-file/step-file.ts';
import { previewGates } from '../verify/ci-lacks.ts';
import { checkEnvironment } from '../verify/executor/environment.ts';
import { inRunningOrder } from '../verify/gate-graph.ts';
import { detectInTree, noGatesFound, workspaceGates } from '../verify/gates.ts';
import { currentUnit } from './find-unit.ts';
import { type NarrativeGate, parseGates, requireMachineGates } from './step/gates.ts';
import { frozenText } from './step/records.ts';
import { readStep } from './step/stamps.ts';
import { parseTerms } from './step/terms.ts';

export interface GateSet {
  gates: Gate[];
  narrative: NarrativeGate[];
}

export function stepGates(workspace: Workspace, step: StepFile, config: Config, tree: string): GateSet {
  const known = [...configuredChecks(config), ...detectInTree(workspace, tree)];
  const found = parseGates(step, known);
  requireMachineGates(step, found);
  parseTerms(step);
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
      parseGates(step, [...configuredChecks(config), ...ratification.gates.map(({ check }) => check)]),
    );
  }
  const edited = step_hash === ratification.step_hash ? `a check of ${unit.id} in b3ubot.yaml` : step.path;
  throw new UsageError(
    `${edited} was edited after it was ratified`,
    `undo the edit, or: b3ubot draft --amend ${unit.id} && b3ubot ratify ${unit.id}`,
  );
}

export interface GateList extends GateSet {
  /** Where they come from. */
  source: string;
  notRun: NotRun[];
}

/** The gates of a step file; else of the current unit; else of the workspace. Nothing is run. */
export async function listGates(session: Session, file: string | undefined): Promise<GateList> {
  const { workspace } = session;
  const config = readConfig(workspace);
  const { tree } = await takeSnapshot(workspace);
  const path = file === undefined ? currentUnit(session)?.step : relative(workspace.root, file);
  if (path !== undefined)
    return { source: path, notRun: [], ...stepGates(workspace, readStep(workspace, path), config, tree) };
  const gates = inRunningOrder(workspaceGates(workspace, config, tree));
  if (gates.length === 0) throw noGatesFound(workspace);
  if (configuredChecks(config).length > 0) return { source: 'b3ubot.yaml', gates, narrative: [], notRun: [] };
  const env = checkEnvironment(session.shell, config.env ?? []);
  return { source: 'detection', narrative: [], ...previewGates({ workspace, env }, gates, tree) };
}

/** The file that a word names. A folder, or what may be a unit's name, gives `undefined`. */
export function stepFileNamed(word: string): string | undefined {
  const stats = statSync(word, { throwIfNoEntry: false });
  if (stats) return stats.isDirectory() ? undefined : realpathSync(word);
  if (!/\/|\.(txt|md)$/i.test(word)) return undefined;
  throw new UsageError(`there is no file ${word}`, 'b3ubot gates steps/step.1.txt');
}
