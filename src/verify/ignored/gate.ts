import { join, posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { defineCheck } from '../../core/check.ts';
import type { CheckResult } from '../../core/check-result.ts';
import { idsWithStatus } from '../../core/check-result.ts';
import { mapInTurn } from '../../core/collections.ts';
import type { Base, GateResult } from '../../core/gate-result.ts';
import { unreached } from '../../core/gate-result.ts';
import { isUnder } from '../../core/paths.ts';
import { listSome, shellWord } from '../../core/text.ts';
import { isSourceFile, isTestFile, steersARunner } from '../../ecosystems/file-names.ts';
import { foldersToRoot } from '../../ecosystems/paths.ts';
import { readStats, remove } from '../../os/files.ts';
import type { DiskState } from '../../repo/disk-state.ts';
import { readIgnoreRules } from '../../repo/ignored.ts';
import { readEntryInTree } from '../../repo/trees.ts';
import type { RunContext } from '../context.ts';
import { withRunsInCopy } from '../executor/run.ts';
import type { Plan } from '../plan.ts';
import { IgnoredFiles, listIgnoredFiles } from './files.ts';

const IGNORED_GATE = {
  id: 'ignored',
  check: defineCheck({ name: '.gitignore', tier: 'T0', use: 'command' }),
};

/** An ignored file that the change cannot do without, and how that is known. */
interface Needed {
  path: string;
  reason: string;
}

/** By its name, a person's own settings or a scratch file. */
const PERSONAL =
  /(?<![a-z])(?:local|secrets?|private|credentials?|settings|config|env|scratch\w*|te?mp|wip|playground|sandbox|bak|old)(?![a-z])/i;
const MOST_TRIED_ALONE = 4;

/** A gate that is there only when the change needs a file that git ignores, and so no commit would hold. */
export async function runIgnoredGate(
  context: RunContext,
  plan: Plan,
  results: readonly GateResult[],
  state: DiskState,
  startedAt: number,
): Promise<GateResult[]> {
  const { workspace } = context.executor;
  const ignored = listIgnoredFiles(workspace, state, startedAt);
  if (ignored.length === 0) return [];
  const files = await IgnoredFiles.load(context, ignored);
  const imported = await findImported(context, files);
  const passed = plan.gates.flatMap(({ id, check }) => {
    const result = results.find((each) => each.id === id);
    return check.tier === 'T1' && result?.verdict === 'pass' ? { check, result } : [];
  });
  const needed = imported.length > 0 ? imported : await findLoaded(context, files, passed, plan.target.base);
  if (needed.length === 0) return [];

  const paths = needed.map(({ path }) => path);
  const rules = await readIgnoreRules(workspace, paths);
  const failures = needed.map(({ path, reason }) => {
    const rule = rules.get(path);
    const by = rule ? ` by \`${rule.pattern}\` (${rule.source}:${rule.line})` : '';
    return { id: path, message: `${reason}, but it is ignored${by}` };
  });
  // A project may have a check of its own by that name, and gates are told apart by their ids.
  const id = plan.planned?.includes(IGNORED_GATE.id) ? `[${IGNORED_GATE.id}]` : IGNORED_GATE.id;
  const detail = `no commit would hold ${listSome(paths)}`;
  const remedy = `narrow the ignore rule (or git add --force -- ${paths.slice(0, 20).map(shellWord).join(' ')})`;
  return [{ ...unreached(IGNORED_GATE), id, verdict: 'fail', detail, failures, remedy }];
}

/** What the changed files import, and what that imports in turn. Where the base imports it too, CI has its own. */
async function findImported({ tree, changed }: RunContext, files: IgnoredFiles): Promise<Needed[]> {
  const needed = new Map<string, Needed>();
  const queue = [...files.readSources(tree, changed)];
  for (const [importer, source] of queue) {
    for (const path of files.findImports(tree, importer, source)) {
      if (needed.has(path) || (await files.isMade(path)) || (await files.isImportedByBase(path))) continue;
      needed.set(path, { path, reason: `${importer} imports it` });
      queue.push([path, files.read(path) ?? '']);
    }
  }
  return [...needed.values()];
}

interface PassedGate {
  check: Check;
  result: GateResult;
}

/** What is loaded with no import to show it is found by running the tests in a copy that lacks it. */
async function findLoaded(
  context: RunContext,
  files: IgnoredFiles,
  gates: readonly PassedGate[],
  base: Base,
): Promise<Needed[]> {
  const suspects = gates.length > 0 ? await listSuspects(context, files, base) : [];
  for (const { check, result } of gates) {
    const own = suspects.filter((path) => check.cwd === '.' || isUnder(check.cwd, path));
    if (own.length === 0) continue;
    const runWithout = (paths: readonly string[]): Promise<CheckResult> =>
      withRunsInCopy(context.executor, context.tree, (copy, run) => {
        for (const path of paths) remove(join(copy.root, path));
        return run({ check, purpose: 'control', changed: context.changed });
      });
    const holds = (run: CheckResult): boolean =>
      run.ending === 'finished' &&
      run.exitCode === result.exit_code &&
      idsWithStatus(run, 'passed').size >= (result.tests?.passed ?? 0);

    const lacking = await runWithout(own);
    if (holds(lacking) || !holds(await runWithout([]))) continue;
    const output = JSON.stringify(lacking);
    const named = own.filter((path) => output.includes(posix.basename(path)));
    const likely = named.length > 0 ? named : own;
    const alone =
      likely.length > 1 && likely.length <= MOST_TRIED_ALONE
        ? (await mapInTurn(likely, async (path) => (holds(await runWithout([path])) ? [] : path))).flat()
        : [];
    return (alone.length > 0 ? alone : likely).map((path) => ({
      path,
      reason: `the tests of ${result.id} need it`,
    }));
  }
  return [];
}

/** Each costs a run of the tests, so only what is newer than the base and lies where tests may come upon it. */
async function listSuspects(
  { executor: { workspace }, tree, changed }: RunContext,
  files: IgnoredFiles,
  base: Base,
): Promise<string[]> {
  if (!base.commit) return [];
  const seconds = await workspace.git.line(['log', '-1', '--no-show-signature', '--format=%ct', base.commit]);
  const isNew = (path: string): boolean =>
    (readStats(join(workspace.root, path))?.mtimeMs ?? 0) >= Number(seconds) * 1000;
  const fresh = files.paths.filter((path) => !PERSONAL.test(path) && !steersARunner(path) && isNew(path));
  if (fresh.length === 0) return [];
  const edits = [...files.readSources(tree, changed)].map(([, source]) => source).join('\n');
  const isAmongCode = (path: string): boolean =>
    path.endsWith('.go') ||
    foldersToRoot(path).some((folder) => folder !== '.' && readEntryInTree(workspace, tree, folder));
  const rules = await readIgnoreRules(workspace, fresh);

  const suspects = await mapInTurn(fresh, async (path) => {
    const name = posix.basename(path);
    const isNamed = edits.includes(name);
    const isNear =
      isNamed ||
      isTestFile(path) ||
      (isSourceFile(path) && (isAmongCode(path) || (await files.isImportedIn(tree, path))));
    if (!isNear || (await files.isMade(path))) return [];
    // A rule for this very file, or in the person's own list, was meant. It counts only for what is needed anew.
    const { pattern = '', source = '' } = rules.get(path) ?? {};
    const isMeant = posix.basename(pattern) === name || !readEntryInTree(workspace, tree, source);
    const isOld = async (): Promise<boolean> =>
      isTestFile(path) ? !isNamed : changed.length === 0 || files.isKnownToBase(path);
    return isMeant && (await isOld()) ? [] : path;
  });
  return suspects.flat();
}
