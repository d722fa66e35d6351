import { join, posix } from 'node:path';
import picomatch from 'picomatch';
import type { Check } from '../core/check.ts';
import type { GateResult } from '../core/gate-result.ts';
import { isOwnFile } from '../core/paths.ts';
import { listSome } from '../core/text.ts';
import { ANY_NAMES, isTestFile, steersARunner } from '../ecosystems/file-names.ts';
import { readStats } from '../os/files.ts';
import type { DiskState } from '../repo/disk-state.ts';
import { readDiskState } from '../repo/disk-state.ts';
import { outputPattern, readOutputs, recordOutputs, watchContents } from '../repo/outputs.ts';
import type { Snapshot } from '../repo/snapshot.ts';
import { listTouched, wasIndexedSince } from '../repo/status.ts';
import { readChanges, readPaths } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';

export interface Drift {
  after: DiskState;
  /** The tree's files that changed under the gates, also if they changed back. With any, the gates ran on no one tree. */
  files: string[];
  /** Whether nothing changed, in the tree or beside it, but what the checks themselves write. */
  isSteady: boolean;
}

const WELL_KNOWN_OUTPUT =
  /(?:^|\/)(?:\.coverage(?:\.[^/]+)?|\.eslintcache|\.nyc_output\/.*|\.hypothesis\/.*|[^/]+\.(?:tsbuildinfo|egg-info\/.*))$/;
const MOST_WATCHED = 5000;
const USUAL_IGNORED_OUTPUT = /(?:^|\/)(?:coverage|htmlcov)\/|\.log$/;

/**
 * Starts to watch the workspace, and gives the way to ask what has changed. Nothing says who wrote a file, so
 * one counts as a check's output only when it is written during two passes in a row.
 */
export function watchDrift(
  workspace: Workspace,
  checks: readonly Check[],
  before: DiskState,
): () => Promise<Drift> {
  const { root } = workspace;
  const { stamps, lastWritten, regenerated } = readOutputs(workspace);
  const findAltered = watchContents(root, regenerated, (path) => !isTestFile(path));
  const patterns = new Set([...lastWritten, ...Object.keys(stamps).map(outputPattern)]);
  const isReport = picomatch(
    checks.flatMap(({ cwd, report }) => (report ? posix.join(cwd, report) : [])),
    { dot: true },
  );
  const isExpected = (path: string): boolean =>
    patterns.has(outputPattern(path)) || WELL_KNOWN_OUTPUT.test(path) || isReport(path);

  return async () => {
    const altered = findAltered();
    const seen = await readDiskState(workspace, before.outside);
    const changed = readChanges(workspace, before.snapshot.tree, seen.snapshot.tree).map(({ path }) => path);
    const isChanged = new Set(changed);
    const touched = (await listWrittenSince(workspace, before.snapshot)).filter(
      (path) => !isChanged.has(path),
    );

    const untracked = new Set(seen.snapshot.untracked);
    const mayBeOutput = (path: string): boolean =>
      untracked.has(path) && !ANY_NAMES.isCode(path) && !steersARunner(path);
    const inTree = [...changed, ...touched];
    const beside = [...new Set([...before.unjudged.keys(), ...seen.unjudged.keys()])].filter(
      (path) => before.unjudged.get(path) !== seen.unjudged.get(path) && !untracked.has(path),
    );
    const outputs = new Set([
      ...inTree.filter((path) => mayBeOutput(path) && isExpected(path)),
      ...beside.filter((path) => isExpected(path) || USUAL_IGNORED_OUTPUT.test(path)),
    ]);
    const watched = new Set(regenerated);
    const isSettled = (path: string): boolean =>
      outputs.has(path) || (watched.has(path) && !isChanged.has(path) && !altered.has(path));

    recordOutputs(workspace, [...outputs], {
      lastWritten: [...new Set([...inTree.filter(mayBeOutput), ...beside].map(outputPattern))],
      regenerated: [...new Set([...regenerated, ...inTree])]
        .filter((path) => !outputs.has(path))
        .slice(-MOST_WATCHED),
    });
    const files = inTree.filter((path) => !isSettled(path));
    const leftTheTree = inTree.some((path) => outputs.has(path));
    return {
      after: leftTheTree ? await readDiskState(workspace, before.outside) : seen,
      files,
      isSteady: files.length === 0 && beside.every((path) => outputs.has(path)),
    };
  };
}

/** The files of a snapshot's tree that were written, or only touched, after it was taken. */
async function listWrittenSince(workspace: Workspace, { tree, dirty, takenAt }: Snapshot): Promise<string[]> {
  const suspects = wasIndexedSince(workspace, takenAt)
    ? readPaths(workspace, tree)
    : [...dirty, ...(await listTouched(workspace))];
  return [...new Set(suspects)].filter((path) => {
    const entry = readStats(join(workspace.root, path));
    return entry?.isDirectory() === false && entry.ctimeMs > takenAt + 1 && !isOwnFile(path);
  });
}

export function driftError(result: GateResult, files: readonly string[]): GateResult {
  if (result.verdict === null) return result;
  const detail = `the tree changed during the pass, and again during its retry: ${listSome(files)}`;
  const remedy = 'stop whatever writes those files, or untrack and ignore them';
  return { ...result, verdict: 'error', detail, remedy, failures: [], weakened: [] };
}
