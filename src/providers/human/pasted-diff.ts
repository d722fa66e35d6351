import type { Change } from '../editing/changes.ts';
import { BadChange } from '../editing/confine.ts';

const NO_FILE = '/dev/null';

export function startsDiff(lines: readonly string[]): boolean {
  return /^--- .+\n\+\+\+ .+\n@@/.test(lines.slice(0, 3).join('\n'));
}

/** Takes one file's unified diff off the front of `lines`. Models miscount, so a hunk is placed by its text. */
export function takeDiff(lines: string[], fenced: boolean): Change[] {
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
