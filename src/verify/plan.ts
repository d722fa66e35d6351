import type { Gate } from '../core/check.ts';
import { type Config, configuredChecks } from '../core/config/schema.ts';
import { type Base, listWeakenings } from '../core/gate-result.ts';
import { type InheritedMode, isAdopted, standingProposals, type Unit } from '../core/unit.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import { readTreeConfig, refuseStrayConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { chosenGates, frozenGates, noGatesFound, stepGates, workspaceGates } from '../units/gates.ts';
import { readStep } from '../units/step/stamps.ts';
import type { PlannedGate, Reference } from './context.ts';
import { inRunningOrder } from './gate-graph.ts';
import { findDetected, formerCheck } from './guard/policy.ts';
import { toolMatcher } from './guard/tools.ts';
import type { Policy, Treatment } from './verdict/facts.ts';

/** How a command judges. It is fixed when the command starts, so no repair can change it. */
export interface Plan {
  config: Config;
  base: Base;
  gates: PlannedGate[];
  /** The ids of all the gates, whatever `--gate` chose. */
  planned?: string[];
  /** Whether the gates were detected, so that one may vanish with no edit to a config. */
  isDetected: boolean;
  treatments: Pick<Policy, 'tests' | 'findings'>;
  mayChange: readonly string[];
}

export interface Circumstances {
  command: 'check' | 'verify';
  unit: Unit | undefined;
  config: Config;
  base: Base;
  snapshot: Snapshot;
}

const TREATMENT_OF: Record<InheritedMode, Treatment> = {
  fix: 'target',
  report: 'inherited',
  allow: 'waived',
};

export function planFor(session: Session, circumstances: Circumstances): Plan {
  const { unit, config, base, snapshot } = circumstances;
  const isDetected = unit?.step === undefined && configuredChecks(config).length === 0;
  if (isDetected) refuseStrayConfig(session.workspace, session.cwd);
  const gates = gatesFor(session, circumstances);
  const baseConfig = readTreeConfig(session.workspace, base.tree) ?? {};
  const wereNamed = configuredChecks(baseConfig).length > 0;
  const isFirstConfig = !wereNamed && configuredChecks(config).length > 0;
  const old =
    isDetected || wereNamed || isFirstConfig ? workspaceGates(session.workspace, baseConfig, base.tree) : [];
  const checksIn = (list: readonly Gate[]): Gate['check'][] => list.map(({ check }) => check);
  const today = [...checksIn(gates), ...configuredChecks(config)];
  const runsTool = toolMatcher(session.workspace, snapshot.tree);
  const formers = gates.map(({ check }) =>
    isFirstConfig
      ? findDetected(check, checksIn(old), today, runsTool)
      : formerCheck(check, checksIn(old), today),
  );
  const planned = gates.map((gate, at) => ({
    ...gate,
    formerly: formers[at],
    sharesFormer: formers.some((former, other) => former && other !== at && former === formers[at]),
    isNew: unit?.step === undefined && !formers[at] && !old.some(({ check }) => check.use === gate.check.use),
  }));
  return {
    config,
    base,
    gates: chosenGates(planned, session.options.gate),
    planned: inRunningOrder(gates).map(({ id }) => id),
    isDetected,
    treatments: treatmentsFor(session, circumstances),
    mayChange: unit?.ratification?.may_change ?? [],
  };
}

/** The trees that providers were asked to mend. One that was itself weakened sets no standard. */
export function heldTrees(unit: Unit | undefined, base: Base): Reference[] {
  const proposals = unit ? standingProposals(unit) : [];
  const weakened = unit?.passes.flatMap((pass) => (listWeakenings(pass).length > 0 ? pass.tree : [])) ?? [];
  return proposals.flatMap(({ from }, index) => {
    const providersFiles = proposals.slice(0, index).flatMap(({ files }) => files);
    return from === base.tree || (index > 0 && weakened.includes(from)) ? [] : { tree: from, providersFiles };
  });
}

function gatesFor({ workspace }: Session, { unit, config, base, snapshot }: Circumstances): Gate[] {
  if (unit?.ratification) return frozenGates(workspace, unit, unit.ratification, config);
  if (unit?.step) return stepGates(workspace, readStep(workspace, unit.step), config, snapshot.tree).gates;
  // A provider's edits do not choose the gates, and a change that removes every check still faces the base's.
  const beforeRepairs = unit && standingProposals(unit)[0]?.from;
  for (const tree of [beforeRepairs ?? snapshot.tree, base.tree]) {
    const gates = workspaceGates(workspace, config, tree);
    if (gates.length > 0) return gates;
  }
  const basesOwn = workspaceGates(workspace, readTreeConfig(workspace, base.tree) ?? {}, base.tree);
  if (basesOwn.length > 0) return basesOwn;
  throw noGatesFound(workspace);
}

function treatmentsFor(
  { options }: Session,
  { command, unit, base, snapshot }: Circumstances,
): Plan['treatments'] {
  const mode = options.inherited ?? unit?.ratification?.inherited;
  if (mode) return { tests: TREATMENT_OF[mode], findings: TREATMENT_OF[mode] };
  const wasUnchanged = unit && isAdopted(unit) && standingProposals(unit)[0]?.from === base.tree;
  if (unit?.ratification || wasUnchanged || snapshot.tree === base.tree)
    return { tests: 'target', findings: 'target' };
  return { tests: command === 'verify' ? 'target' : 'inherited', findings: 'inherited' };
}
