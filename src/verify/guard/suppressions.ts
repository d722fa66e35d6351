import type { Reversion, TracedChange } from '../../ecosystems/ecosystem.ts';
import { isSourceFile } from '../../ecosystems/file-names.ts';
import { TOOLS } from '../../ecosystems/index.ts';
import { grammarFor, loadParser } from '../../syntax/tree-sitter.ts';

const COVERS_THE_FILE = new RegExp(`^(?:${TOOLS.flatMap((tool) => tool.fileSuppressions ?? []).join('|')})`);
/** Checkers read these too, beside source files. */
const MARKUP = /\.(?:astro|css)$/;

interface Suppression {
  line: number;
  keyword: string;
  /** From the keyword to the end of the line. */
  text: string;
  /** The line of code that it stands on, or above. */
  target: string;
}

interface Scan {
  /** Each line, trimmed and without its suppression. */
  code: string[];
  suppressions: Suppression[];
}

/**
 * A suppression that is put on code which the reference had loosens the checker, as a line in its config
 * would. One that comes with new code is part of that code, unless a repair brought it.
 */
export async function suppressionReversions(
  paths: readonly string[],
  { before, after, tools, isRepair }: TracedChange,
): Promise<Reversion[]> {
  const keywords = tools.flatMap((tool) => tool.suppressions ?? []);
  if (keywords.length === 0) return [];
  const pattern = new RegExp(`(?:#|//+|\\{?/\\*+)\\s*((${keywords.join('|')})\\b.*)`, 'i');
  const reversions: Reversion[] = [];
  for (const path of paths) {
    const text = isSourceFile(path) || MARKUP.test(path) ? after(path) : undefined;
    if (text === undefined || !pattern.test(text)) continue;
    const edited = withoutAdded(before(path) ?? '', text, pattern, isRepair === true);
    const content = edited === text ? text : await inCommentsOnly(path, text, edited, pattern);
    if (content !== text) reversions.push({ path, content });
  }
  return reversions;
}

/** Undoes the edits of lines where the keyword stands in a string, since that is data. */
async function inCommentsOnly(path: string, text: string, edited: string, pattern: RegExp): Promise<string> {
  const grammar = grammarFor(path);
  if (!grammar) return edited;
  const edits = edited.split('\n');
  return (await loadParser(grammar))(text, (root) => {
    const isInString = (line: string, row: number): boolean =>
      [...line.matchAll(new RegExp(`(?=${pattern.source})`, 'gi'))].every(({ index: column }) =>
        root.descendantForPosition({ row, column })?.type.startsWith('string'),
      );
    return text
      .split('\n')
      .map((line, row) => (line === edits[row] || isInString(line, row) ? line : edits[row]))
      .join('\n');
  });
}

function withoutAdded(before: string, after: string, pattern: RegExp, isRepair: boolean): string {
  const [old, now] = [scan(before, pattern), scan(after, pattern)];
  const uses = ({ suppressions }: Scan, text: string): number =>
    suppressions.filter((each) => each.text === text).length;
  const copies = ({ code }: Scan, target: string): number => code.filter((line) => line === target).length;
  const isIn = ({ suppressions }: Scan, { text, target }: Suppression): boolean =>
    suppressions.some((each) => each.text === text && each.target === target);

  const lines = after.split('\n');
  for (const suppression of now.suppressions) {
    const { line, keyword, text, target } = suppression;
    if (isIn(old, suppression) || uses(now, text) <= uses(old, text)) continue;
    const coversOldCode =
      copies(old, target) >= copies(now, target) || (before !== '' && COVERS_THE_FILE.test(text));
    if (!coversOldCode && !isRepair) continue;
    // The comment stays in its place, since a checker may have rules on blank lines too.
    // Rust's is an attribute, which has to stay one that compiles.
    const defused = keyword.includes('[')
      ? text.replace(/\[.*?\)\]/, '[allow()]')
      : text.replace(keyword, 'x'.repeat(keyword.length));
    const replaced = old.suppressions.find((each) => each.target === target && !isIn(now, each));
    lines[line] = lines[line]?.replace(text, () => replaced?.text ?? defused) ?? '';
  }
  return lines.join('\n');
}

function scan(source: string, pattern: RegExp): Scan {
  const lines = source.split('\n');
  const code = lines.map((line) => line.replace(pattern, '').trim());
  const suppressions = lines.flatMap((each, line) => {
    const [, text, keyword = ''] = pattern.exec(each) ?? [];
    if (text === undefined) return [];
    return { line, keyword, text: text.trimEnd(), target: code.slice(line).find(Boolean) ?? '' };
  });
  return { code, suppressions };
}
