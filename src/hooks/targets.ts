import { basename } from 'node:path';
import type { Pass, ReportedFailure } from '../core/gate-result.ts';
import { diffLines, splitLines } from '../core/merge-text.ts';
import { isTestFile } from '../ecosystems/file-names.ts';
import type { Change } from '../repo/trees.ts';
import { readChanges, readFromTree } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { nextAction } from '../verify/next-action.ts';
import type { Target } from '../verify/target.ts';
import type { Conversation } from './conversation.ts';

// Which red tests an agent was asked to mend, and which it was asked to write.

export type IsTarget = NonNullable<Target['oldFailures']>['isTarget'];

/** A change of more files than this is not searched for a test that does not say where it is. */
const MOST_SEARCHED = 200;
const ABOUT_TESTS = /\b(?:tests?|specs?|fail\w*|pass\w*|fix\w*|red|green|broken)\b/i;
const IMPORT_LINE = /^\s*(?:$|(?:import|from|use|#include)\b|.*\brequire\(|[\w, ]+$|\} from )/;

/** A test that was red before the turn is the agent's to mend if it is not yet committed, or if the message names it. */
export function targetMatcher(
  workspace: Workspace,
  { committed, start, message = '' }: Conversation,
): IsTarget {
  return (failure, output) => {
    if (isNamedIn(message, failure, output)) return true;
    if (!committed || !start) return false;
    const uncommitted = readChanges(workspace, committed, start).filter(({ after }) => after);
    return findTestFiles(uncommitted, failure).some(({ path, before }) => {
      const [old, now] = [committed, start].map((tree) => readFromTree(workspace, tree, path) ?? '') as [
        string,
        string,
      ];
      const definitions = findDefinitions(now, testTitle(failure.id));
      if (definitions.length > 0) return definitions.some((definition) => !old.includes(definition));
      // A file that does not load, or a suite that lists no tests.
      return isTestFile(path) && (isIn(path, failure) || !before || output.includes(basename(path)));
    });
  };
}

/** Whether the turn did nothing but add tests, and nothing fails but tests that are still to be implemented. */
export function isTestFirst(
  workspace: Workspace,
  { base, start }: Conversation,
  pass: Pass,
  isTarget?: IsTarget,
): boolean {
  if (start === undefined || nextAction(pass).kind !== 'repair') return false;
  const read = (tree: string, path: string): string => readFromTree(workspace, tree, path) ?? '';
  const changes = readChanges(workspace, start, pass.tree);
  if (
    !changes.every(
      ({ path, after }) => after && onlyAddsTests(path, read(start, path), read(pass.tree, path)),
    )
  )
    return false;
  const failed = pass.gates.filter(({ verdict }) => verdict === 'fail');
  // A type checker, unlike a linter, objects to a test of what is not written yet.
  if (failed.some(({ tier, check }) => tier === 'T0' && !/tsc|mypy|type/.test(check))) return false;

  const unfinished = readChanges(workspace, base.tree, pass.tree);
  const isAddedSince = (tree: string, among: readonly Change[], failure: ReportedFailure): boolean => {
    const files = findTestFiles(among, failure);
    const title = testTitle(failure.id);
    const isDefinedIn = (version: string): boolean =>
      files.some(({ path }) => findDefinitions(read(version, path), title).length > 0);
    return files.length > 0 && !isDefinedIn(tree) && (isDefinedIn(pass.tree) || !failure.id.includes('::'));
  };
  const failures = failed.flatMap((gate) => gate.failures);
  return (
    failures.some((failure) => isAddedSince(start, changes, failure)) &&
    failures.every((failure) => isAddedSince(base.tree, unfinished, failure) || isTarget?.(failure, ''))
  );
}

/** Importing the new name may rewrite a line. Rust keeps its tests at the end of the source. */
function onlyAddsTests(path: string, before: string, after: string): boolean {
  const lines = splitLines(before);
  const inlineTests = lines.findIndex((line) => line.includes('#[cfg(test)]'));
  return diffLines(before, after).every(({ start, end, lines: added }) => {
    const isInline =
      (inlineTests >= 0 && start > inlineTests) || added.join('').trimStart().startsWith('#[cfg(test)]');
    return (
      (isTestFile(path) || isInline) &&
      lines.slice(start, end).every((line) => IMPORT_LINE.test(line.trimEnd()))
    );
  });
}

/** The name that a test has in its source: no file, class, parameters or Go subtest. */
function testTitle(id: string): string {
  const last = id.split(/::| > /).at(-1) ?? id;
  return /^(Test\w*)\/|^(\w+)\[.*\]$/s.exec(last)?.slice(1).find(Boolean) ?? last;
}

function isIn(path: string, { id, file }: ReportedFailure): boolean {
  return path === file || id === path || id.startsWith(`${path}::`);
}

/** Of these changed files, those that may define a failing test. */
function findTestFiles(changes: readonly Change[], failure: ReportedFailure): Change[] {
  if (failure.file !== undefined) return changes.filter(({ path }) => isIn(path, failure));
  return changes.filter(({ path }) => isTestFile(path) || path.endsWith('.rs')).slice(0, MOST_SEARCHED);
}

/** The text of each test of this title: its decorators, its first line, and all that is indented under that. */
function findDefinitions(source: string, title: string): string[] {
  const name = escapeRegExp(title);
  const opening = new RegExp(
    `\\b(?:def|fn|func|void) ${name}\\b|^\\s*['"\`]${name}['"\`],$|\\b(?:test|it|specify|Run)\\b.*\\(\\s*['"\`]${name}['"\`]`,
  );
  const lines = source.split('\n');
  const depth = (line: string): number => (line.trim() ? line.search(/\S/) : Infinity);
  return lines.flatMap((line, at) => {
    if (!opening.test(line)) return [];
    const decorated = lines.findLastIndex(
      (other, index) => index < at && depth(other) <= depth(line) && !/^\s*[@)\]]/.test(other),
    );
    const above = lines.slice(decorated + 1, at);
    const first = above.findIndex((other) => other.trimStart().startsWith('@'));
    const end = lines.findIndex(
      (other, index) => index > at && depth(other) <= depth(line) && !/^\s*\).*:$/.test(other),
    );
    return [...(first < 0 ? [] : above.slice(first)), ...lines.slice(at, end < 0 ? undefined : end)]
      .join('\n')
      .trimEnd();
  });
}

function isNamedIn(message: string, { id, file }: ReportedFailure, output: string): boolean {
  const mentions = (text: string): boolean =>
    new RegExp(`(?<![\\w-])${escapeRegExp(text)}(?![\\w-])`, 'i').test(message);
  const title = testTitle(id);
  // A title of one plain word is also the name of what it tests.
  if (mentions(title) && (!/^[a-z]+$/.test(title) || ABOUT_TESTS.test(message))) return true;
  const paths = (message.match(/[\w@./-]+\.\w+/g) ?? []).map((word) => word.replace(/^(?:@|\.\/)/, ''));
  const own = [file ?? '', id.split('::')[0] ?? ''];
  return paths.some((path) =>
    file === undefined && isTestFile(path)
      ? output.includes(path) || own.includes(path)
      : own.some((each) => each !== '' && (`/${each}`.endsWith(`/${path}`) || path.endsWith(`/${each}`))),
  );
}

function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}
