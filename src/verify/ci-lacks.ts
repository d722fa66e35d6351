import { basename } from 'node:path';
import type { Check, Gate, Tier } from '../core/check.ts';
import { showCheck } from '../core/check.ts';
import type { CheckResult } from '../core/check-result.ts';
import type { GateResult } from '../core/gate-result.ts';
import { unreached } from '../core/gate-result.ts';
import type { Lack, NotRun, NotRunReason } from '../core/not-run.ts';
import { describeLack, sortNotRun } from '../core/not-run.ts';
import { firstLine } from '../core/text.ts';
import { installCommand as installNodePackage } from '../ecosystems/javascript/project.ts';
import { installCommand as installPythonPackage } from '../ecosystems/python/install.ts';
import type { Site } from '../ecosystems/runner.ts';
import { RUNNERS } from '../ecosystems/runners.ts';
import { findProgram } from '../os/programs.ts';
import { listComplaints, NO_FILE } from './executor/complaints.ts';
import type { Executor } from './executor/executor.ts';
import { createSite } from './executor/executor.ts';
import { readProjectChecks } from './gates.ts';
import type { Failure } from './verdict/failures.ts';
import { isSameFailure, listFailures, unmatched } from './verdict/failures.ts';

/** Tells a check from CI that fails for want of something that CI has from one that fails on the code. */

const SIGNS: Partial<Record<NotRunReason, RegExp>> = {
  earlier_step: NO_FILE,
  not_installed:
    /No module named|Cannot find (?:module|package) ['"][^./]|is not installed|no such command|command not found|Could not find gem|Could not import extension/,
  service:
    /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|[Cc]onnection refused|[Cc]ould not (?:connect|translate host)|Can't connect|\b[A-Z]+_(?:URL|URI|HOST|DSN)\b/,
};

/** The program that a check from CI needs and that is not here. One that detection finds too is owed all the same. */
export function findMissingProgram(
  executor: Pick<Executor, 'workspace' | 'env'>,
  check: Check,
): Lack | undefined {
  if (!check.ci || check.ci.isDetected) return undefined;
  const runner = RUNNERS[check.use];
  const own = createSite(executor, check);
  const needs = check.ci.needs ?? [
    { program: runner.program(own), cwd: check.cwd, install: runner.install(own) },
  ];
  for (const { program, cwd, install } of needs) {
    const site = createSite(executor, { ...check, cwd, run: [program] });
    if (findProgram(RUNNERS.command.program(site), site.env.PATH, site.cwd)) continue;
    return {
      reason: 'not_installed',
      detail: basename(program),
      remedy: check.ci.repo ? 'pre-commit install-hooks' : phraseInstall(install, site),
    };
  }
  return undefined;
}

/** In the words of the project's own package manager. */
function phraseInstall(install: string, site: Site): string {
  const [, manager, name = ''] = /^(npm|pip) install (?:-D )?(\S+)$/.exec(install) ?? [];
  return manager ? (manager === 'npm' ? installNodePackage : installPythonPackage)(site, name) : install;
}

/** What would explain every failure of a run. */
export function suspectLack({ ci, isolated }: Check, run: CheckResult): Lack | undefined {
  if (!ci) return undefined;
  if (run.ending === 'unrunnable')
    return ci.isDetected || run.killed
      ? undefined
      : { reason: 'not_installed', detail: run.cause, remedy: run.remedy };
  const complaints = listComplaints(run);
  if (run.ending !== 'finished' || complaints.length === 0) return undefined;
  const explains = ({ reason, detail = '' }: Lack): boolean =>
    complaints.every((text) => (reason === 'secret' ? text.includes(detail) : SIGNS[reason]?.test(text)));
  if (ci.isDetected)
    return ci.lacks && /^(?:service|secret)$/.test(ci.lacks.reason) && explains(ci.lacks)
      ? ci.lacks
      : undefined;
  if (run.suspects?.some(({ kind }) => kind === 'download')) return { reason: 'network' };
  // Tests and builds fail in any words at all when what an unknown step would have set up is not there.
  if (ci.lacks?.reason === 'earlier_step' && (isolated || ci.kind === 'test' || explains(ci.lacks)))
    return ci.lacks;
  const detail = complaints
    .join('\n')
    .split('\n')
    .find((line) => SIGNS.not_installed?.test(line));
  const missing: Lack = { reason: 'not_installed', detail: firstLine(detail ?? '') };
  return explains(missing) ? missing : undefined;
}

/** The change is not to blame only if the base lacks the same, and failed no less. */
export function isAsOnBase(check: Check, run: CheckResult, base: CheckResult): boolean {
  const list = (each: CheckResult): Failure[] =>
    each.ending === 'finished' ? listFailures(each, check.name) : [];
  const isAlike =
    run.ending !== 'finished' || run.report.kind !== 'exit' || isSameFailure(base.excerpt, [run.excerpt]);
  return (
    suspectLack(check, base)?.reason === suspectLack(check, run)?.reason &&
    isAlike &&
    unmatched(list(run), list(base)).length === 0
  );
}

export function toLackingResult(gate: Gate, lacks: Lack): GateResult {
  return {
    ...unreached(gate),
    verdict: 'error',
    detail: describeLack({ ...lacks, remedy: undefined }),
    remedy: lacks.remedy,
    lacks,
  };
}

export function toNotRun({ id, check }: Gate, lacks: Lack): NotRun {
  const { file = '', job, step } = check.ci ?? {};
  const command = showCheck(check);
  return { command, ...lacks, file, job, step: step === command ? undefined : step, id };
}

/** The gates that cannot run here leave the list, unless that would leave no gate, or no suite for want of its tool. */
export function setAside<T extends { tier: Tier; lacks?: Lack }>(gates: readonly T[]): T[] {
  const able = gates.filter(({ lacks }) => !lacks);
  const hasSuite = able.some(({ tier }) => tier === 'T1');
  return gates.filter(
    ({ tier, lacks }) =>
      lacks && able.length > 0 && (hasSuite || tier !== 'T1' || lacks.reason !== 'not_installed'),
  );
}

/** The gates that could run here, and all of CI that would not. Nothing is run. */
export function previewGates(
  executor: Pick<Executor, 'workspace' | 'env'>,
  gates: readonly Gate[],
  tree: string,
): { gates: Gate[]; notRun: NotRun[] } {
  const missing = setAside(
    gates.map((gate) => ({ gate, tier: gate.check.tier, lacks: findMissingProgram(executor, gate.check) })),
  );
  return {
    gates: gates.filter((gate) => !missing.some((each) => each.gate === gate)),
    notRun: sortNotRun([
      ...missing.flatMap(({ gate, lacks }) => (lacks ? toNotRun(gate, lacks) : [])),
      ...readProjectChecks(executor.workspace, tree).notRun,
    ]),
  };
}
