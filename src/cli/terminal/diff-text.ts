import { visible } from '../../core/text.ts';
import type { Diff, FileSummary } from '../../repo/patches.ts';
import { line, type Style } from './style.ts';

export function filesText(style: Style, files: readonly FileSummary[]): string {
  const lineCounts = ({ lines }: FileSummary): string =>
    lines ? `${style.green(`+${lines.added}`)} ${style.red(`-${lines.removed}`)}` : 'binary';
  return files
    .map((file) => `  ${file.change.padEnd(7)}  ${line(file.path)}  ${lineCounts(file)}`)
    .join('\n');
}

/** The whole patch. A carriage return is shown too, since adding one is a change. */
export function patchText(style: Style, { patch }: Diff): string {
  let isHeader = false;
  const lines = patch
    .replace(/\n$/, '')
    .split('\n')
    .flatMap((raw) => {
      if (raw.startsWith('diff --git ') || raw.startsWith('@@')) isHeader = raw.startsWith('diff');
      const text = visible(raw) + (raw.endsWith('\r') ? style.dim('^M') : '');
      if (isHeader) return raw.startsWith('index ') ? [] : style.bold(text);
      const colour = { '+': style.green, '-': style.red, '@': style.cyan }[raw.charAt(0)];
      return colour ? colour(text) : text;
    });
  return lines.join('\n');
}
