import { join } from 'node:path';
import type { Check } from '../core/check.ts';
import { isOwnCommand } from '../core/check.ts';
import type { CheckResult } from '../core/check-result.ts';
import { configuredChecks } from '../core/config/schema.ts';
import { EnvironmentError } from '../core/errors.ts';
import type { GateResult, Pass } from '../core/gate-result.ts';
import { isOwnFile, isUnder } from '../core/paths.ts';
import type { Proposal } from '../core/unit.ts';
import { RUNNERS } from '../ecosystems/runners.ts';
import { readStats } from '../os/files.ts';
import { isSameEntry } from '../repo/disk.ts';
import { listTouchedInCopy, omitFromProposal, stageEdits, watchEdits } from '../repo/proposal.ts';
import type { PrivateCopy } from '../repo/scratch/copy.ts';
import type { EditableCopy } from '../repo/scratch/for-provider.ts';
import { applyToCopy, listCopiedFiles } from '../repo/scratch/for-provider.ts';
import { readChanges } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { heldOutPaths } from '../session/config.ts';
import type { Executor } from './executor/executor.ts';
import { withRunsInCopy } from './executor/run.ts';
import type { Plan } from './plan.ts';

/** What some formatters and linters keep beside the source. */
const TOOL_CACHE = /(?:^|\/)\.\w+[._-]?cache$/;

/** Runs a red gate's fix in a copy of the pass's tree, and proposes what it did about this change's failures. */
export async function proposeFix(
  executor: Executor,
  { treatments, target }: Plan,
  { base, tree }: Pass,
  check: Check,
  { failures }: GateResult,
): Promise<Proposal> {
  const { workspace } = executor;
  const changed = readChanges(workspace, base.tree, tree).map(({ path }) => path);
  const heldOut = heldOutPaths(workspace.root, configuredChecks(target.config));
  const fix = toFixCheck(check);
  const isBuiltIn = !isOwnCommand(fix);
  // A built-in check has said in which files the findings are that this change must answer for.
  const faulty = new Set(failures.every(({ file }) => file) ? failures.map(({ file }) => file) : changed);
  const isWanted = (path: string): boolean =>
    (!isBuiltIn || faulty.has(path)) && !heldOut.some((top) => isUnder(top, path));

  const proposal = await withRunsInCopy(executor, tree, async (lent, run) => {
    const copy = toEditable(workspace, lent, tree);
    const propose = watchEdits(workspace, copy);
    const result = await run({ check: fix, purpose: 'fix', changed });
    const edited = await listFixed(copy);
    requireFinished(result, check, copy, edited);
    return propose(edited.filter(isWanted));
  });

  const isChanged = new Set(changed);
  const others = readChanges(workspace, tree, proposal.to).filter(({ path }) => !isChanged.has(path));
  const owesOldFailures = treatments[check.tier === 'T0' ? 'findings' : 'tests'] === 'target';
  if (isBuiltIn || others.length === 0 || owesOldFailures) return proposal;

  // What the fix does to the base too is not this change's. A generator's new output is.
  const onBase = await withRunsInCopy(executor, base.tree, async (lent, run) => {
    const copy = toEditable(workspace, lent, base.tree);
    await run({ check: fix, purpose: 'base', changed });
    const edits = await stageEdits(workspace, copy, await listFixed(copy));
    return new Map(edits.map(({ path, after }) => [path, after]));
  });
  const old = others.filter(({ path, after }) => onBase.has(path) && isSameEntry(onBase.get(path), after));
  return omitFromProposal(workspace, proposal, new Set(old.map(({ path }) => path)));
}

/** A proposal with a gate's fix made to its own files, and to no others. */
export function fixProposal(executor: Executor, check: Check, proposal: Proposal): Promise<Proposal> {
  const { workspace } = executor;
  const { from, to, files } = proposal;
  // A submodule is one entry of a tree, whose files a copy for checks does not watch.
  if (!readChanges(workspace, from, to).every(({ path }) => files.includes(path)))
    return Promise.resolve(proposal);
  return withRunsInCopy(executor, from, async (lent, run) => {
    const copy = toEditable(workspace, lent, from);
    const propose = watchEdits(workspace, copy);
    await applyToCopy(workspace, copy, proposal);
    const result = await run({ check: toFixCheck(check), purpose: 'fix', changed: files });
    requireFinished(result, check, copy, files);
    return propose(files);
  });
}

/** A `fix:` in the config wins over the runner's own, which knows more than a command read from CI. */
function toFixCheck(check: Check): Check {
  if (!check.fix || (RUNNERS[check.use].fix && check.ci)) return check;
  return { ...check, use: 'command', run: check.fix, args: [], report: undefined };
}

function toEditable(workspace: Workspace, copy: PrivateCopy, tree: string): EditableCopy {
  return { ...copy, tree, visibleTree: tree, files: listCopiedFiles(workspace, copy, tree) };
}

/** A formatter that is given the whole folder reaches b3ubot's own files too. */
async function listFixed(copy: EditableCopy): Promise<string[]> {
  return (await listTouchedInCopy(copy)).filter((path) => !isOwnFile(path) && !TOOL_CACHE.test(path));
}

/** A linter exits with 1 for what it had to leave. A generator that does so may have left half a file. */
function requireFinished(
  run: CheckResult,
  check: Check,
  { root }: EditableCopy,
  edited: readonly string[],
): void {
  if (run.ending === 'unrunnable') throw new EnvironmentError(run.cause, run.remedy);
  const see = run.log ? `see ${run.log}` : 'run it by hand';
  if (run.ending === 'timeout') throw new EnvironmentError(`it did not finish in ${check.timeout} s`, see);
  const mayBePartial =
    check.ci?.kind === 'generated' || edited.some((path) => !readStats(join(root, path))?.size);
  if (run.exitCode > 1 || (run.exitCode === 1 && mayBePartial))
    throw new EnvironmentError(`it exited with ${run.exitCode}`, see);
}
