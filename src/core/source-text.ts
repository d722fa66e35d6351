import { isUtf8 } from 'node:buffer';
import { UsageError } from './errors.ts';
import { clip } from './text.ts';

export const BOM = '\uFEFF';

/** A place in a file that a person wrote. Lines count from 1. */
export interface Place {
  path: string;
  line: number;
}

export function refusalAt({ path, line }: Place, cause: string, next: string): UsageError {
  return new UsageError(`${path}:${line}: ${cause}`, next);
}

/** Each line with its own ending, so that joining them gives the text back. */
export function linesOf(text: string): string[] {
  return text.match(/[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g) ?? [];
}

export function lineEndOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? '\n';
}

export function endsItsLine(text: string): boolean {
  return text.endsWith('\n') || text.endsWith('\r');
}

/** What must follow `text` for the next line to start a paragraph. */
export function gapAfter(text: string, lineEnd: string): string {
  if (text === '' || text === BOM) return '';
  if (!endsItsLine(text)) return lineEnd + lineEnd;
  return linesOf(text).at(-1)?.trim() === '' ? '' : lineEnd;
}

/** Any text as one line that survives being saved and read again. */
export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Cs}\uFFFD]+/gu, ' ').trim();
}

/** A piece of the file, fit to stand in a message. */
export function quoted(text: string): string {
  return `\`${clip(oneLine(text), 80)}\``;
}

/** Bytes that are not UTF-8 would be lost as text, and writing it back would make that final. */
export function decodeText(path: string, bytes: Buffer): string {
  rejectNul(path, bytes.toString('latin1'));
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    const line =
      linesOf(bytes.toString('latin1')).findIndex((each) => !isUtf8(Buffer.from(each, 'latin1'))) + 1;
    throw notUtf8({ path, line }, 'bytes of Latin-1 or another encoding');
  }
}

export function rejectNul(path: string, text: string): void {
  const at = text.indexOf('\0');
  if (at >= 0)
    throw notUtf8({ path, line: linesOf(text.slice(0, at + 1)).length }, 'NUL bytes, as UTF-16 has');
}

function notUtf8(place: Place, found: string): UsageError {
  return refusalAt(place, `this is not UTF-8 text: it holds ${found}.`, `save ${place.path} as UTF-8`);
}

/** For each line, whether it is part of a Markdown code fence. A fence that never closes hides nothing. */
export function fencedLines(lines: readonly string[]): boolean[] {
  const fenced = lines.map(() => false);
  let open: { mark: string; index: number } | undefined;
  lines.forEach((line, index) => {
    const text = line.trim();
    const mark = /^(?:`{3,}|~{3,})/.exec(text)?.[0];
    if (mark === undefined) return;
    if (open === undefined) {
      if (!text.includes('`', mark.length)) open = { mark, index };
    } else if (text === mark && mark.startsWith(open.mark)) {
      fenced.fill(true, open.index, index + 1);
      open = undefined;
    }
  });
  return fenced;
}
