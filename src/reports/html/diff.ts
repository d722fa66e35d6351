import { count } from '../../core/text.ts';
import type { FileChange } from '../../units/evidence/file-change.ts';
import { type Markup, markup } from '../markup.ts';

/** A diff of more lines than this starts folded, so that the timeline can be taken in. */
const SHORT = 60;
const CLASSES: Record<string, string> = { '+': 'add', '-': 'cut', '@': 'hunk', '\\': 'hunk' };

export function fileDiffs(files: readonly FileChange[], start: 'folded' | 'open if short'): Markup {
  const isShort = files.reduce((sum, { lines }) => sum + lines.length, 0) <= SHORT;
  const open = start === 'open if short' && isShort;
  return markup`<div class="files">${files.map((file) => fileDiff(file, open))}</div>`;
}

function fileDiff(file: FileChange, open: boolean): Markup {
  const { path, status, note, test_side, added, removed, lines, omitted } = file;
  const remarks = [status !== 'changed' && status, note].filter(Boolean).join(', ');
  const rest = omitted > 0 && markup`<p class="quiet">${count(omitted, 'more line')} not shown.</p>`;
  return markup`<details ${open && 'open'}>
    <summary><code>${path}</code> ${test_side && markup`<span class="badge needs_person">test side</span>`}
    <span class="quiet">${remarks}</span> <span class="counts"><ins>+${added}</ins> <del>−${removed}</del></span></summary>
    <table class="diff">${numbered(lines)}</table>${rest}</details>`;
}

function numbered(lines: readonly string[]): Markup[] {
  let [before, after] = [0, 0];
  return lines.map((line) => {
    const sign = line.charAt(0);
    if (sign === '@') [before = 0, after = 0] = [...line.matchAll(/[-+](\d+)/g)].map(([, at]) => Number(at));
    const old = (sign === ' ' || sign === '-') && before++;
    const now = (sign === ' ' || sign === '+') && after++;
    return markup`<tr class="${CLASSES[sign]}"><td>${old}</td><td>${now}</td><td>${line}</td></tr>`;
  });
}
