import type { Gate } from '../core/check.ts';
import { configuredChecks } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { type Base, listWeakenings } from '../core/gate-result.ts';
import type { NotRun } from '../core/not-run.ts';
import {
  appliedProposals,
  type InheritedMode,
  isAdopted,
  providersProposals,
  type Unit,
} from '../core/unit.ts';
import { readTreeConfig, refuseStrayConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import type { PlannedGate, Reference } from './context.ts';
import { inRunningOrder } from './gate-graph.ts';
import { noGatesFound, readProjectChecks, workspaceGates } from './gates.ts';
import { findDetected, formerCheck, toolMatcher } from './guard/policy.ts';
import type { Target } from './target.ts';
import type { Treatment, VerdictPolicy } from './verdict/facts.ts';

/** How a command judges. It is fixed when the command starts, so no repair can change it. */
export interface Plan {
  target: Target;
  gates: PlannedGate[];
  /** The ids of all the gates, whatever `--gate` chose. */
  planned?: string[];
  /** Whether the gates were detected, so that one may vanish with no edit to a config. */
  isDetected: boolean;
  treatments: Pick<VerdictPolicy, 'tests' | 'findings'>;
  mayChange: readonly string[];
  /** The steps of CI that are no gate. */
  notRun?: readonly NotRun[];
}

const TREATMENT_OF: Record<InheritedMode, Treatment> = {
  fix: 'target',
  report: 'inherited',
  allow: 'waived',
};

export function planChecks(session: Session, target: Target, command: 'check' | 'verify'): Plan {
  const { unit, config, base, tree } = target;
  const isDetected = unit?.step === undefined && configuredChecks(config).length === 0;
  if (isDetected) refuseStrayConfig(session.workspace, session.cwd);
  const gates = target.step?.readGates() ?? readDefaultGates(target);
  const baseConfig = readTreeConfig(session.workspace, base.tree) ?? {};
  const wereNamed = configuredChecks(baseConfig).length > 0;
  const isFirstConfig = !wereNamed && configuredChecks(config).length > 0;
  const old =
    isDetected || wereNamed || isFirstConfig ? workspaceGates(session.workspace, baseConfig, base.tree) : [];
  const checksIn = (list: readonly Gate[]): Gate['check'][] => list.map(({ check }) => check);
  const today = [...checksIn(gates), ...configuredChecks(config)];
  const runsTool = toolMatcher(session.workspace, tree);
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
    target,
    gates: chosenGates(planned, session.options.gate),
    planned: inRunningOrder(gates).map(({ id }) => id),
    isDetected,
    notRun: configuredChecks(config).length > 0 ? [] : readProjectChecks(session.workspace, tree).notRun,
    treatments: chooseTreatments(target, command, session.options.inherited ?? target.oldFailures?.mode),
    mayChange: unit?.ratification?.may_change ?? [],
  };
}

/** The trees that providers were asked to mend. One that was itself weakened sets no standard. */
export function heldTrees(unit: Unit | undefined, base: Base): Reference[] {
  const proposals = unit ? providersProposals(unit) : [];
  const weakened = unit?.passes.flatMap((pass) => (listWeakenings(pass).length > 0 ? pass.tree : [])) ?? [];
  return proposals.flatMap(({ from }, index) => {
    const providersFiles = proposals.slice(0, index).flatMap(({ files }) => files);
    return from === base.tree || (index > 0 && weakened.includes(from)) ? [] : { tree: from, providersFiles };
  });
}

function readDefaultGates({ workspace, unit, config, base, tree: current }: Target): Gate[] {
  // A provider's edits do not choose the gates, and a change that removes every check still faces the base's.
  const beforeRepairs = unit && appliedProposals(unit)[0]?.from;
  for (const tree of [beforeRepairs ?? current, base.tree]) {
    const gates = workspaceGates(workspace, config, tree);
    if (gates.length > 0) return gates;
  }
  const basesOwn = workspaceGates(workspace, readTreeConfig(workspace, base.tree) ?? {}, base.tree);
  if (basesOwn.length > 0) return basesOwn;
  throw noGatesFound(workspace);
}

function chooseTreatments(
  { unit, base, tree }: Target,
  command: 'check' | 'verify',
  asked?: InheritedMode,
): Plan['treatments'] {
  const mode = asked ?? unit?.ratification?.inherited;
  if (mode) return { tests: TREATMENT_OF[mode], findings: TREATMENT_OF[mode] };
  const wasUnchanged = unit && isAdopted(unit) && appliedProposals(unit)[0]?.from === base.tree;
  if (unit?.ratification || wasUnchanged || tree === base.tree)
    return { tests: 'target', findings: 'target' };
  return { tests: command === 'verify' ? 'target' : 'inherited', findings: 'inherited' };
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
