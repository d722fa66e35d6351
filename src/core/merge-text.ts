import { diffArrays } from 'diff';

/** The lines from `start` up to `end` of the original give way to `lines`. */
export interface Hunk {
  start: number;
  end: number;
  lines: string[];
}

const MOST_EDITS = 5000;

export function splitLines(text: string): string[] {
  return text === '' ? [] : text.split(/(?<=\n)/);
}

/** Texts that differ too much to compare give one hunk. */
export function diffLines(before: string, after: string): Hunk[] {
  const [old, now] = [splitLines(before), splitLines(after)];
  const parts = diffArrays(old, now, { maxEditLength: MOST_EDITS });
  if (!parts) return [{ start: 0, end: old.length, lines: now }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if ((added || removed) && hunks.at(-1)?.end !== at) hunks.push({ start: at, end: at, lines: [] });
    if (!added) at += value.length;
    const hunk = hunks.at(-1);
    if (hunk && added) hunk.lines = hunk.lines.concat(value);
    if (hunk && removed) hunk.end = at;
  }
  return hunks;
}

/**
 * A three-way merge in which `theirs` wins each conflict. Unlike git's, it keeps edits to neighbouring
 * lines apart, so that neither author's line is taken for the other's.
 */
export function mergeText(original: string, ours: string, theirs: string): string {
  const [own, other] = [diffLines(original, ours), diffLines(original, theirs)];
  const kept = own.filter(
    (hunk) =>
      !other.some((each) => isSameHunk(hunk, each) || (hunk.start < each.end && each.start < hunk.end)),
  );
  const lines = splitLines(original);
  let [text, at] = ['', 0];
  for (const hunk of [...kept, ...other].sort((a, b) => a.start - b.start || a.end - b.end)) {
    text += lines.slice(at, hunk.start).join('') + hunk.lines.join('');
    at = hunk.end;
  }
  return text + lines.slice(at).join('');
}

function isSameHunk(a: Hunk, b: Hunk): boolean {
  return a.start === b.start && a.end === b.end && a.lines.join('') === b.lines.join('');
}
