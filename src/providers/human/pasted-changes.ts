import { LIMITS } from '../../core/limits.ts';
import type { FileChange } from '../editing/changes.ts';
import { BadChange } from '../editing/confine.ts';

const SEARCH = /^\s*<{5,9} ?SEARCH\s*$/i;
const DIVIDER = /^\s*={7}\s*$/;
const REPLACE = /^\s*>{5,9} ?REPLACE\s*$/i;
const END_FILE = /^END FILE\s*$/i;
const FENCE = /^ {0,3}(`{3,}|~{3,})([^`]*)$/;
/** A line that holds only a path, however it is dressed: `### 1. **File: src/a.ts**`. */
const HEADING =
  /^[\s#>*`-]*(?:\d+\. |\/\/ )?[*`]*(?:(file(?:name)?|path|delete):[*`\s]*)?([^*`:]+?)[*`:\s]*$/i;
const ELISION = /^[^\w\n]{0,200}(?:\.\.\.|…)\W{0,20}(?:rest of|existing|unchanged|remaining)\b/im;

/** The changes in a chat model's reply: search/replace blocks, whole files and unified diffs, fenced or not. */
export function changesIn(reply: string, known: readonly string[]): FileChange[] {
  const changes: FileChange[] = [];
  const lines = reply.split('\n');
  if (lines.length > LIMITS.pastedLines)
    throw new BadChange(`it is over the limit of ${LIMITS.pastedLines} lines`);
  /** The file last named, and whether nothing but blank lines has come since. */
  let path: string | undefined;
  let justNamed = false;
  let inFence = false;

  for (let line = lines[0]; line !== undefined; line = lines[0]) {
    if (startsDiff(lines)) {
      changes.push(...takeDiff(lines, inFence));
      justNamed = false;
      continue;
    }
    lines.shift();
    if (line.trim() === '') continue;
    const [, fence, info = ''] = FENCE.exec(line) ?? [];
    const heading = parseHeading(fence ? (info.split(/[\s:="']+/).findLast(Boolean) ?? '') : line, known);
    path = heading?.path ?? soleMention(line, known) ?? path;
    justNamed = heading !== undefined || (justNamed && fence !== undefined && !inFence);

    if (SEARCH.test(line)) {
      changes.push(takeBlock(lines, path, line.slice(0, line.indexOf('<'))));
      justNamed = false;
    } else if (heading?.label === 'delete') {
      changes.push({ path: heading.path, content: null });
      justNamed = false;
    } else if (heading?.label && isBareFile(lines)) {
      changes.push(wholeFile(heading.path, takeUntil(lines, END_FILE, heading.path)));
      justNamed = false;
    } else if (fence && path && justNamed && !holdsEdits(lines)) {
      changes.push(
        wholeFile(
          path,
          takeFenced(lines, fence, path).filter((kept) => !END_FILE.test(kept)),
        ),
      );
      justNamed = false;
    } else if (fence) {
      inFence = !inFence;
    }
  }
  return changes;
}

function parseHeading(line: string, known: readonly string[]): { path: string; label?: string } | undefined {
  const [, label, path] = (line.length < 300 && HEADING.exec(line)) || [];
  if (!path || !(label || known.includes(path) || /^[\w@+./[\]-]*\w\.[a-z]\w*$/i.test(path)))
    return undefined;
  return { path, label: label?.toLowerCase() };
}

/** "In `src/a.ts`, change this:" names the file for a block, which must still match, but never for a whole file. */
function soleMention(line: string, known: readonly string[]): string | undefined {
  const mentioned = line.split('`').filter((part) => known.includes(part));
  return mentioned.length === 1 ? mentioned[0] : undefined;
}

/** Whether the fence that has just opened is around blocks or a diff, not around a file. */
function holdsEdits(lines: readonly string[]): boolean {
  const [first = '', second = ''] = firstTwoWritten(lines);
  if (/^@@.*@@/.test(first)) throw new BadChange('a diff lacks its --- and +++ lines');
  return SEARCH.test(first) || SEARCH.test(second) || /^diff --git /.test(first) || startsDiff(lines);
}

function firstTwoWritten(lines: readonly string[]): (string | undefined)[] {
  const first = lines.findIndex((line) => line.trim() !== '');
  return [lines[first], lines.find((line, index) => index > first && line.trim() !== '')];
}

/** Copying from a chat window often loses the fences, so a file may run from `FILE:` to `END FILE`. */
function isBareFile(lines: readonly string[]): boolean {
  if (FENCE.test(firstTwoWritten(lines)[0] ?? '') || holdsEdits(lines)) return false;
  const next = lines.find((line) => END_FILE.test(line) || SEARCH.test(line) || line.startsWith('FILE:'));
  if (next === undefined || next.startsWith('FILE:')) throw new BadChange('a FILE has no END FILE line');
  return END_FILE.test(next);
}

/** A block in a Markdown list is indented as a whole. */
function takeBlock(lines: string[], path: string | undefined, indent: string): FileChange {
  if (!path) throw new BadChange('a SEARCH block has no line above it that names its file');
  const side = (end: RegExp): string => {
    const taken = takeUntil(lines, end, path);
    if (taken.some((line) => SEARCH.test(line))) throw unfinished(path);
    return joinLines(taken.map((line) => (line.startsWith(indent) ? line.slice(indent.length) : line)));
  };
  return { path, find: side(DIVIDER), replace: side(REPLACE), wholeLines: true };
}

/** A Markdown file may hold fences as long as its own. Those that name a language open a pair. */
function takeFenced(lines: string[], fence: string, path: string): string[] {
  let depth = 1;
  const end = lines.findIndex((line) => {
    const [, marks, info] = FENCE.exec(line) ?? [];
    if (marks?.startsWith(fence)) depth += info?.trim() ? 1 : -1;
    return depth === 0;
  });
  return takeBefore(lines, end, path);
}

function takeUntil(lines: string[], end: RegExp, path: string): string[] {
  return takeBefore(
    lines,
    lines.findIndex((line) => end.test(line)),
    path,
  );
}

function takeBefore(lines: string[], end: number, path: string): string[] {
  if (end === -1) throw unfinished(path);
  return lines.splice(0, end + 1).slice(0, -1);
}

function wholeFile(path: string, lines: readonly string[]): FileChange {
  const content = joinLines(lines);
  if (ELISION.test(content)) throw new BadChange(`${path} is given with parts left out`);
  return { path, content };
}

function unfinished(path: string): BadChange {
  return new BadChange(`the change to ${path} is cut off before its end`);
}

function joinLines(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

const NO_FILE = '/dev/null';

function startsDiff(lines: readonly string[]): boolean {
  return /^--- .+\n\+\+\+ .+\n@@/.test(lines.slice(0, 3).join('\n'));
}

/** Takes one file's unified diff off the front of `lines`. Models miscount, so a hunk is placed by its text. */
function takeDiff(lines: string[], fenced: boolean): FileChange[] {
  const [from = '', to = ''] = lines.splice(0, 2).map(pathIn);
  const hunks: { find: string; replace: string }[] = [];
  while (lines[0]?.startsWith('@@')) {
    const body = lines.splice(0, hunkLength(lines, fenced)).slice(1);
    while (body.at(-1) === '') body.pop();
    hunks.push({ find: side(body, '+'), replace: side(body, '-') });
  }
  if (to === NO_FILE) return [{ path: from, content: null }];
  if (from === NO_FILE) return [{ path: to, content: hunks.map((hunk) => hunk.replace).join('') }];
  if (from !== to && from !== `${to}.orig`) throw new BadChange(`a diff cannot rename ${from} to ${to}`);
  return hunks.map((hunk) => ({ path: to, ...hunk, wholeLines: true }));
}

/** An empty line is context that lost its space, unless the prose after an unfenced diff goes on with a list. */
function hunkLength(lines: readonly string[], fenced: boolean): number {
  const end = lines.findIndex((line, at) => {
    const startsList = !fenced && line === '' && /^- \S/.test(lines[at + 1] ?? '');
    return at > 0 && (startsList || !/^[ +\\-]|^$/.test(line) || startsDiff(lines.slice(at, at + 3)));
  });
  return end === -1 ? lines.length : end;
}

function pathIn(header: string): string {
  return header.replace(/^.{4}(?:[ab]\/)?|\t.*/g, '').trim();
}

function side(body: readonly string[], otherSign: '+' | '-'): string {
  const kept = body.filter((line) => line[0] !== otherSign && line[0] !== '\\');
  return kept.map((line) => `${line.slice(1)}\n`).join('');
}
