import { diffArrays } from 'diff';

/** Files are edited as strings of bytes, so that what is not UTF-8 survives. This is a BOM in one. */
const BOM = '\xEF\xBB\xBF';

/** The text as a model sees and writes it: LF, and no BOM. */
export function plain(bytes: string): string {
  return bytes.slice(bytes.startsWith(BOM) ? BOM.length : 0).replaceAll('\r\n', '\n');
}

/** Gives plain text the BOM and line ends of `original`. A line that stays keeps its own end. */
export function restoreEol(original: string, text: string): string {
  const bom = original.startsWith(BOM) ? BOM : '';
  const ends = original.match(/\r?\n/g) ?? [];
  let end = ends[0] ?? '\n';
  if (ends.every((other) => other === end)) return bom + text.replaceAll('\n', end);

  const dressed = [bom];
  let row = 0;
  for (const { value: lines, added, removed } of diffArrays(splitLines(plain(original)), splitLines(text))) {
    for (const line of lines) {
      if (!added) end = ends[row++] ?? end;
      if (!removed) dressed.push(line.replace('\n', end));
    }
  }
  return dressed.join('');
}

function splitLines(text: string): string[] {
  return text.split(/(?<=\n)/);
}
