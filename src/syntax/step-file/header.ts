import { linesOf, oneLine } from '../../core/source-text.ts';

export interface Header {
  unit: string | undefined;
  /** The goal, from the first line. */
  title: string;
  /** Globs of the tests that the unit is allowed to change. */
  mayChange: string[];
  /** As typed after `Proof:`. */
  proof: string | undefined;
}

const FIELD = /^(?:[-*+] )?([*_]{0,2})(step|uow|proof|may[ _-]?change)(?:\1 ?:| ?:\1) ?(.*)/is;
const FILE_NAME = /^step[. ]\d[^\s.:]*(?:\.txt)?(?:$| ?(?:--?|[–—:]) ?)/i;

export function readHeader(header: string): Header {
  const lines = linesOf(header).map(oneLine);
  const fields = lines.map((line) => FIELD.exec(line)).filter((field) => field !== null);
  const valuesOf = (name: RegExp): string[] =>
    fields.filter((field) => name.test(field[2] ?? '')).map((field) => field[3] ?? '');
  const titles = lines.filter((line) => /[\p{L}\p{N}\p{So}]/u.test(line) && !FIELD.test(line));
  const title =
    titles.map((line) => line.replace(/^#+ /, '')).find((line) => FILE_NAME.test(line)) ?? titles[0];
  return {
    unit: /[^\s*`]+/.exec(valuesOf(/uow/i).join(' '))?.[0],
    title: title?.replace(/^#+ /, '').replace(FILE_NAME, '') ?? '',
    mayChange: valuesOf(/may/i).flatMap(parseGlobs),
    proof: valuesOf(/proof/i)[0],
  };
}

/** Globs stand apart by spaces or commas. One may be quoted, and may hold `{a,b}`. */
export function parseGlobs(value: string): string[] {
  const words = value.match(/"[^"]*"|'[^']*'|`[^`]*`|(?:\{[^{}\s]*\}|[^\s,])+/g) ?? [];
  return words.map((word) => word.replace(/^(["'`])(.*)\1$/, '$2').replace(/^\.\//, '')).filter(Boolean);
}
