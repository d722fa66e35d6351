import { cpSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { type CheckResult, reportedTests } from '../../core/check-result.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { isUnder } from '../../core/paths.ts';
import { filesUnder, isWithin, readStats, remove } from '../../os/files.ts';
import { findBlockerAbove } from '../../repo/disk.ts';
import type { Change } from '../../repo/trees.ts';

/** Lays the held-out files over a scratch copy, and gives their paths. */
export function layOverlay(workspace: string, overlay: string, copy: string): string[] {
  const folder = resolve(workspace, overlay);
  // An overlay inside the workspace is laid as the copy's tree has it, so that a replay undoes edits to it.
  const inCopy = isWithin(workspace, folder) ? join(copy, relative(workspace, folder)) : undefined;
  const source = inCopy && readStats(inCopy)?.isDirectory() ? inCopy : folder;
  const files = [...filesUnder(source)].filter((path) => !path.startsWith('.git/'));
  if (files.length === 0) {
    throw new EnvironmentError(
      `the overlay ${overlay} is missing or empty`,
      'correct `overlay:` in b3ubot.yaml',
    );
  }
  for (const path of files) {
    remove(join(copy, findBlockerAbove(copy, path) ?? path));
    cpSync(join(source, path), join(copy, path), { dereference: true });
  }
  // A runner would also collect the held-out files from their own folder.
  if (inCopy) remove(inCopy);
  return files;
}

/** Whether the overlay holds this file of a copy, or did before these changes. */
export function isHeldOut(
  workspace: string,
  overlay: string,
  file: string,
  changes: readonly Change[],
): boolean {
  const original = resolve(workspace, overlay, file);
  return readStats(original) !== undefined || changes.some(({ path }) => join(workspace, path) === original);
}

/** A runner that was steered past the held-out tests has not been asked the oracle's question. */
export function requiringHeldOut(run: CheckResult, heldOut: readonly string[]): CheckResult {
  if (run.ending !== 'finished' || run.report.kind !== 'tests' || run.report.problem) return run;
  const ran = reportedTests(run).filter(({ status }) => status !== 'skipped');
  if (ran.some(({ file }) => file === undefined || heldOut.includes(file))) return run;
  return { ...run, report: { ...run.report, problem: 'none of the held-out tests ran' } };
}

/** The oracles' paths that another check came upon, so that its output may tell of them. */
export function heldOutIn(run: CheckResult, heldOut: readonly string[]): string[] | undefined {
  const findings = run.ending === 'finished' && run.report.kind === 'findings' ? run.report.findings : [];
  const items = [...reportedTests(run), ...findings];
  const met = heldOut.filter(
    (top) => run.excerpt.includes(`${top}/`) || items.some(({ file }) => isUnder(top, file)),
  );
  return met.length > 0 ? met : undefined;
}
