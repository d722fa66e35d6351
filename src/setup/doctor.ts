import type { Gate } from '../core/check.ts';
import type { SandboxSettings } from '../core/config/sandbox.ts';
import { CONFIG_FILE, type Config, configuredChecks } from '../core/config/schema.ts';
import type { NotRun } from '../core/not-run.ts';
import { count } from '../core/text.ts';
import type { Outcome } from '../core/verdict.ts';
import { findTracer } from '../os/trace/tracer.ts';
import { surveyProviders } from '../providers/registry.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import type { Workspace } from '../repo/workspace.ts';
import { isReviewed } from '../review/due.ts';
import { reviewerName } from '../review/reviewer.ts';
import { readConfig, refuseStrayConfig } from '../session/config.ts';
import { findSandbox } from '../session/sandbox.ts';
import type { Session } from '../session/session.ts';
import { currentUnit } from '../units/find-unit.ts';
import { stepGates } from '../units/gates.ts';
import { readStep } from '../units/step/stamps.ts';
import { previewGates } from '../verify/ci-lacks.ts';
import { checkEnvironment, withheldNames } from '../verify/executor/environment.ts';
import type { Executor } from '../verify/executor/executor.ts';
import { createExecutor } from '../verify/executor/executor.ts';
import { probeReadiness, type Readiness } from '../verify/executor/readiness.ts';
import { findServiceVariables } from '../verify/executor/sandbox.ts';
import { inRunningOrder } from '../verify/gate-graph.ts';
import { noGatesFound, workspaceGates } from '../verify/gates.ts';
import { findMentionedVariables, type Mention } from '../verify/verdict/mentioned-variables.ts';

export interface Survey {
  root: string;
  /** Where the gates come from. */
  source: string;
  gates: (Gate & Readiness)[];
  /** What CI runs and b3ubot would not. */
  notRun: NotRun[];
  setup?: readonly string[];
  variables: VariableReport;
  sandbox: SandboxStatus;
  /** Why what a check reads cannot be recorded here, if so. */
  untraced?: string;
  /** The one that would be called. */
  provider?: string;
  /** With review on: who would review, or `null` if nobody is named. */
  reviewer?: string | null;
  providers: ReturnType<typeof surveyProviders>;
}

interface SandboxStatus extends SandboxSettings {
  mechanism?: string;
  obstacle?: { cause: string; remedy: string };
  /** With no sandbox: the variables whose services keep old code from being run. */
  services?: string[];
}

interface VariableReport {
  /** Those of the config's `env:` that the shell has, and those that it lacks. */
  passed: string[];
  unset: string[];
  withheld: string[];
  /** The withheld ones that the project's files name. */
  mentioned: Mention[];
}

export interface Diagnosis extends Survey {
  outcome: Outcome;
  message: string;
  next: string;
}

/** What would run here, and what is missing. No check runs, and no provider is called. */
export async function doctor(session: Session): Promise<Diagnosis> {
  const { workspace, options } = session;
  const config = readConfig(workspace);
  refuseStrayConfig(workspace, session.cwd);
  const { tree } = await takeSnapshot(workspace);
  const step = currentUnit(session)?.step;
  const planned = step
    ? stepGates(workspace, readStep(workspace, step), config, tree).gates
    : workspaceGates(workspace, config, tree);

  const executor = createExecutor(session, config);
  const isNamed = step !== undefined || configuredChecks(config).length > 0;
  const { gates: able, notRun } = isNamed
    ? { gates: planned, notRun: [] }
    : previewGates(executor, planned, tree);
  const gates: Survey['gates'] = [];
  for (const gate of inRunningOrder(able))
    gates.push({ ...gate, ...(await probeReadiness(executor, gate.check)) });

  const examination = {
    root: workspace.root,
    source: step ?? (configuredChecks(config).length > 0 ? CONFIG_FILE : 'detection'),
    gates,
    notRun,
    setup: config.setup,
    variables: findVariables(session, config, tree),
    sandbox: await probeSandboxStatus(executor),
    untraced: await findTracer(executor.shell).then((tracer) =>
      'missing' in tracer ? tracer.missing : undefined,
    ),
    provider: options.provider ?? config.provider,
    reviewer: isReviewed(config) ? (reviewerName({ config, session }) ?? null) : undefined,
    providers: surveyUsableProviders(session, config),
  };
  return { ...examination, ...conclude(workspace, examination, config) };
}

async function probeSandboxStatus(executor: Executor): Promise<SandboxStatus> {
  const { sandbox, shell } = executor;
  if (sandbox.mode === 'off') return sandbox;
  const found = await findSandbox(shell);
  if (found.name !== 'none') return { ...sandbox, mechanism: found.name };
  return {
    ...sandbox,
    obstacle: { cause: found.cause, remedy: found.remedy },
    services: findServiceVariables(executor),
  };
}

export function findVariables(
  { workspace, shell }: Session,
  { env = [] }: Config,
  tree: string,
): VariableReport {
  const withheld = withheldNames(shell, checkEnvironment(shell, env)).sort();
  return {
    passed: env.filter((name) => name in shell),
    unset: env.filter((name) => !(name in shell)),
    withheld,
    mentioned: findMentionedVariables(workspace, tree, withheld),
  };
}

export function surveyUsableProviders(
  { workspace, shell, prompter }: Session,
  config: Config,
): Survey['providers'] {
  return surveyProviders({ config, shell, workspace: workspace.root, relay: prompter?.relay });
}

function conclude(
  workspace: Workspace,
  { gates, provider, reviewer, providers, sandbox }: Survey,
  { drafter, repairer = [], fallback = [] }: Config,
): Omit<Diagnosis, keyof Survey> {
  if (gates.length === 0) {
    const { outcome, message, next } = noGatesFound(workspace);
    return { outcome, message, next };
  }
  const obstacles = gates.flatMap(({ obstacle }) => obstacle ?? []);
  if (obstacles[0]) {
    return {
      outcome: 'error',
      message: `${count(obstacles.length, 'gate')} cannot run`,
      next: obstacles[0].remedy,
    };
  }
  if (sandbox.mode === 'on' && sandbox.obstacle)
    return { outcome: 'error', message: '`sandbox: on` cannot hold', next: sandbox.obstacle.remedy };
  if (reviewer === null)
    return {
      outcome: 'error',
      message: 'review is on, and no reviewer is named',
      next: `set \`reviewer:\` in ${CONFIG_FILE}`,
    };
  const roles = Object.entries({ provider, reviewer, drafter, repairer, fallback });
  for (const [role, named] of roles.flatMap(([key, names]) => [names].flat().map((name) => [key, name]))) {
    const chosen = providers.find(({ name }) => name === named);
    if (named === undefined || chosen?.usable) continue;
    return {
      outcome: 'error',
      message: `the ${role} ${named} cannot be used: ${chosen?.detail ?? 'there is none of that name'}`,
      next: `mend that, or name another as \`${role}:\` in ${CONFIG_FILE}`,
    };
  }
  return { outcome: 'green', message: 'nothing is missing', next: 'b3ubot verify --yes' };
}
