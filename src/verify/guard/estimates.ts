import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import {
  type CheckResult,
  type FinishedRun,
  reportedTests,
  type TestResult,
} from '../../core/check-result.ts';
import { RUNNERS } from '../../ecosystems/runners.ts';
import {
  type Change,
  MODES,
  readChanges,
  readEntryInTree,
  readFromTree,
  readPaths,
} from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { runSomeOnTree } from '../cache/base-runs.ts';
import type { RunContext } from '../context.ts';
import type { CheckRequest } from '../executor/run.ts';
import { findAffectedParts, readsBuildOutput } from '../inputs/bearing.ts';
import type { Recording } from '../inputs/recording.ts';
import type { ReplayTree } from './replay-tree.ts';

/**
 * Works out how a check would do on another tree, from how it did on this one and a run of what could differ.
 * Each method gives nothing where that cannot be told. An estimate may clear a change, and never accuses one.
 */
export class Estimates {
  readonly #context: RunContext;
  readonly #check: Check;
  readonly #now: FinishedRun;
  readonly #recording: Recording | undefined;

  constructor(context: RunContext, check: Check, now: FinishedRun, recording: Recording | undefined) {
    this.#context = context;
    this.#check = check;
    this.#now = now;
    const { workspace } = context.executor;
    const isBuilt =
      recording && readsBuildOutput(recording, workspace.root, new Set(readPaths(workspace, context.tree)));
    this.#recording = isBuilt ? undefined : recording;
  }

  /** The tests of an earlier tree. One that is only listed counts as passed. */
  async list(tree: string): Promise<CheckResult | undefined> {
    const { executor, tree: judged } = this.#context;
    const byParts = await this.#byParts(tree, readChanges(executor.workspace, tree, judged), 'base');
    if (byParts || !RUNNERS[this.#check.use].listsTests) return byParts;
    // Only a run tells whether a test that is skipped now was skipped then.
    const only = reportedTests(this.#now).filter(({ status }) => status === 'skipped');
    return this.#run(tree, { purpose: 'base', only, listsRest: true });
  }

  /** `before` is the tests that the test side comes with. */
  async replay({ tree }: ReplayTree, before: readonly TestResult[]): Promise<CheckResult | undefined> {
    const changes = readChanges(this.#context.executor.workspace, tree, this.#context.tree);
    return (await this.#byParts(tree, changes, 'replay')) ?? this.#byTestFiles(tree, changes, before);
  }

  async #byParts(
    tree: string,
    changes: readonly Change[],
    purpose: 'base' | 'replay',
  ): Promise<CheckResult | undefined> {
    const { workspace } = this.#context.executor;
    const isPlain = ({ before, after }: Change): boolean =>
      [before, after].every(
        (entry) => !entry || entry.mode === MODES.file || entry.mode === MODES.executable,
      );
    const affected =
      this.#recording && changes.every(isPlain)
        ? findAffectedParts(this.#recording, workspace.root, changes)
        : undefined;
    if (!affected) return undefined;
    const { partOf } = RUNNERS[this.#check.use];
    const isAffected = (test: TestResult): boolean => affected.includes(partOf?.(test) ?? '');
    const parts = affected.filter((part) => readEntryInTree(workspace, tree, part));
    return this.#patched(
      isAffected,
      parts.length > 0 ? () => this.#run(tree, { purpose, parts }) : undefined,
    );
  }

  /** Where a runner keeps nothing apart, the text of an edited test file tells how far the edit reaches. */
  #byTestFiles(
    tree: string,
    changes: readonly Change[],
    before: readonly TestResult[],
  ): Promise<CheckResult | undefined> | undefined {
    const {
      executor: { workspace },
      tree: judged,
    } = this.#context;
    const testFiles = new Set(
      reportedTests(this.#now).flatMap(({ file, kind }) => (kind ? [] : (file ?? []))),
    );
    const reach = ({ path }: Change): string | undefined =>
      testFiles.has(path)
        ? RUNNERS[this.#check.use].reachOfEdit?.(
            readFromTree(workspace, tree, path) ?? '',
            readFromTree(workspace, judged, path) ?? '',
          )
        : undefined;
    const reaches = new Map(changes.map((change) => [change.path, reach(change)]));
    if ([...reaches.values()].some((each) => each !== 'none' && each !== 'file')) return undefined;
    const edited = [...reaches].flatMap(([path, each]) => (each === 'file' ? path : []));
    if (mayBeImported(workspace, judged, edited)) return undefined;
    const isAffected = ({ file }: TestResult): boolean => reaches.get(file ?? '') === 'file';
    const only = before.filter(isAffected);
    return this.#patched(
      isAffected,
      only.length > 0 ? () => this.#run(tree, { purpose: 'replay', only }) : undefined,
    );
  }

  /** This tree's run, with the affected tests as they are in another. */
  async #patched(
    isAffected: (test: TestResult) => boolean,
    run?: () => Promise<CheckResult | undefined>,
  ): Promise<CheckResult | undefined> {
    const now = this.#now;
    if (!run && now.report.kind !== 'tests') return now;
    const other = await run?.();
    if (run && !other) return undefined;
    if (other && reportedTests(other).some((test) => test.status === 'failed' && !isAffected(test)))
      return undefined;
    const tests = [
      ...reportedTests(now).filter((test) => !isAffected(test)),
      ...(other ? reportedTests(other).filter(isAffected) : []),
    ];
    return { ...now, report: { kind: 'tests', tests } };
  }

  async #run(
    tree: string,
    request: Omit<CheckRequest, 'check' | 'changed'>,
  ): Promise<CheckResult | undefined> {
    const { run } = await runSomeOnTree(this.#context, this.#check, tree, request);
    if (run.ending !== 'finished' || run.report.kind !== 'tests' || run.blocked) return undefined;
    const { problem, bailed, tests } = run.report;
    // A listing runs nothing, which pytest takes for an error.
    const isExplained =
      request.listsRest || run.exitCode === 0 || tests.some(({ status }) => status === 'failed');
    const isWhole = !problem && !bailed && tests.length > 0 && !tests.some(({ kind }) => kind === 'unloaded');
    return isWhole && isExplained ? run : undefined;
  }
}

/** Other tests may import a helper from a test module, which they cannot do without naming it. */
function mayBeImported({ git }: Workspace, tree: string, modules: readonly string[]): boolean {
  if (modules.length === 0) return false;
  const names = modules.flatMap((path) => ['-e', posix.parse(path).name]);
  const search = ['grep', '-l', '-I', '-w', '-F', ...names, tree];
  return git.lookUp(search, { mayFindNothing: true }).length > 0;
}
