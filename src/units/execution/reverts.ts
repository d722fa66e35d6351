import { diffArrays } from 'diff';
import { mapInTurn } from '../../core/collections.ts';
import { listSome } from '../../core/text.ts';
import { appliedProposals, type Proposal, type Unit } from '../../core/unit.ts';
import { isTestFile } from '../../ecosystems/file-names.ts';
import { readDiff } from '../../repo/patches.ts';
import { readFromTree } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { now } from '../../session/session.ts';
import { gapsBetween } from '../evidence/timeline.ts';

const PROSE = /\.(md|rst|txt)$/i;

/** The files from which this repair, with those before it, takes out what a person changed. */
export async function findReverts(workspace: Workspace, unit: Unit, proposal: Proposal): Promise<string[]> {
  if (!unit.base || !unit.execution?.repair) return [];
  const edits = gapsBetween(unit.base.tree, [...appliedProposals(unit), { ...proposal, at: now() }], []);
  const touched = new Set(proposal.files);
  const reverted = await mapInTurn(edits, async ({ from, to }) => {
    const { files } = await readDiff(workspace, from, to);
    if (!files.some(({ path }) => touched.has(path))) return [];
    // Notes and tests that are left over do not make up for the change that they are about.
    const otherLines = files
      .filter(({ path }) => !touched.has(path) && !PROSE.test(path) && !isTestFile(path))
      .reduce((sum, { lines }) => sum + Math.max(lines?.added ?? 0, lines?.removed ?? 0), 0);
    const revertedIn = (tree: string): string[] => {
      const versions = proposal.files.map((path) => {
        const read = (source: string): string => readFromTree(workspace, source, path) ?? '';
        return { path, base: read(from), edited: read(to), repaired: read(tree) };
      });
      return revertedFiles(versions, otherLines);
    };
    const already = revertedIn(proposal.from);
    return revertedIn(proposal.to).filter((path) => !already.includes(path));
  });
  return [...new Set(reverted.flat())];
}

export function describeReverts(files: readonly string[]): string {
  return `this repair takes your own change out of ${listSome(files)}`;
}

/** One file: before a person's change, after it, and after a repair. A file that is absent is empty. */
export interface Versions {
  path: string;
  base: string;
  edited: string;
  repaired: string;
}

/** Lines that replace the base's lines from `start` up to `end`. */
interface Hunk {
  start: number;
  end: number;
  added: string[];
}

/** A fix may be this many times shorter than the lines that it replaces. */
const FIX_RATIO = 3;
const LONGEST_DIFF = 2000;
const COMMENTS: [files: RegExp, comment: RegExp][] = [
  [/\.pyi?$/, /(?:^|[ \t])#.*|^[ \t]*("""|''')[\s\S]*?\1|^([ \t]*)if (?:False|0):(?:\n\2[ \t].*)*/gm],
  [
    /\.(rb|sh|bash|ya?ml|toml|ini|cfg|cmake|pl|r|exs?|tf)$|(Makefile|Dockerfile|CMakeLists\.txt)$/,
    /(?:^|[ \t])#.*/gm,
  ],
  [/\.(sql|lua|hs)$/, /(?:^|[ \t])--.*/gm],
  [/\.(md|html?|xml)$/, /<!--[\s\S]*?(?:-->|$)/g],
  [/./, /(?:^|[ \t])(?:\/\/.*|\/\*[\s\S]*?(?:\*\/|(?![\s\S])))/gm],
];

/**
 * The files from which a repair takes most of the person's change and puts no fix in its place.
 * Putting one line back is a fix if the change has more to it: `otherLines` are its lines in other files.
 */
export function revertedFiles(files: readonly Versions[], otherLines: number): string[] {
  const diffs = files.map(({ path, base, edited, repaired }) => {
    const old = codeLines(path, base);
    const hunksTo = (text: string): Hunk[] => hunksBetween(old, codeLines(path, text));
    return { path, old, theirs: hunksTo(edited), left: hunksTo(repaired) };
  });
  // A line that was moved, to another file too, is still there.
  const standing = new Set(diffs.flatMap(({ left }) => left.flatMap(({ added }) => added)));
  const written = new Set(diffs.flatMap(({ theirs }) => theirs.flatMap(({ added }) => added)));

  const weakenings = diffs.map(({ path, old, theirs, left }) => {
    const lines = theirs.flatMap(({ start, end, added }) =>
      added.length > 0 ? added : old.slice(start, end),
    );
    const lost = theirs.flatMap(({ start, end, added }) => {
      const near = left.filter((hunk) => hunk.start <= end && start <= hunk.end);
      const isBack = (index: number): boolean =>
        !near.some((hunk) => hunk.start <= index && index < hunk.end);
      if (added.length === 0) return old.slice(start, end).filter((_, index) => isBack(start + index));
      const gone = added.filter((line) => !standing.has(line));
      const fix = near.flatMap((hunk) => hunk.added).filter((line) => !written.has(line));
      return fix.length * FIX_RATIO >= gone.length || size(fix) * FIX_RATIO >= size(gone) ? [] : gone;
    });
    return { path, isNew: old.length === 0, lines, lost };
  });
  const total = weakenings.reduce((sum, { lines }) => sum + lines.length, otherLines);
  return weakenings
    .filter(({ lines, lost }) => size(lost) * 2 > size(lines))
    .filter(({ isNew, lost }) => isNew || lost.length > 1 || total <= 2)
    .map(({ path }) => path);
}

/** Without comments, spacing and lines of mere punctuation, so that code which is commented out counts as gone. */
function codeLines(path: string, text: string): string[] {
  const comment = COMMENTS.find(([files]) => files.test(path))?.[1] ?? '';
  return text
    .replaceAll('\r\n', '\n')
    .replace(comment, '')
    .split('\n')
    .map((line) => line.replace(/\s+|;\s*$/g, '').replaceAll("'", '"'))
    .filter((line) => /[\p{L}\p{N}]/u.test(line) && line !== 'pass');
}

function hunksBetween(old: string[], now: string[]): Hunk[] {
  const parts = diffArrays(old, now, { maxEditLength: LONGEST_DIFF });
  if (!parts) {
    const known = new Set(old);
    return [{ start: 0, end: old.length, added: now.filter((line) => !known.has(line)) }];
  }
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    const start = at;
    if (!added) at += value.length;
    if (!added && !removed) continue;
    const joined = hunks.at(-1)?.end === start ? hunks.pop() : undefined;
    hunks.push({ start: joined?.start ?? start, end: at, added: added ? value : (joined?.added ?? []) });
  }
  return hunks;
}

function size(lines: readonly string[]): number {
  return lines.reduce((sum, line) => sum + line.length, 0);
}
