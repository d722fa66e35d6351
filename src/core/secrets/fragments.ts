/** Finds known values in text, whole or in part: runners shorten long values, and terminals wrap them. */

export type Span = [start: number, end: number];

interface RunPosition {
  value: string;
  offset: number;
}

/** The shortest run that is looked for. Each character moves the hash by 4 bits, so 24 bits cover it. */
const RUN = 6;
const HASH_MASK = 2 ** (4 * RUN) - 1;
const PLACES_PER_RUN = 8;
/** A line end, with the margin that a runner puts before the next line. */
const LINE_BREAK = /['"\\]?[ \t]{0,8}\r?\n[ \t]{0,80}(?:[E>|│#+-][ \t]{1,80})?['"]?/y;
const ELLIPSIS_AFTER = /^(?:\.\.\.|…|\[\d+ chars\])/;
const ELLIPSIS_BEFORE = /(?:\.\.\.|…|\d chars\])$/;

/** The search takes one pass over the text, however many values there are. Spans come in order, and may overlap. */
export function fragmentFinder(values: readonly string[]): (text: string) => Span[] {
  const places = new Map<number, RunPosition[]>();
  // Looking a hash up here costs a fraction of what the map does.
  const known = new Uint8Array((HASH_MASK + 1) / 8);
  for (const value of values) {
    for (let end = 0, hash = 0; end < value.length; end++) {
      hash = roll(hash, value, end);
      if (end < RUN - 1) continue;
      const list = places.get(hash) ?? [];
      const offset = end + 1 - RUN;
      const isRepeat = list.some(
        (place) => place.value === value && value.startsWith(value.slice(offset, end + 1), place.offset),
      );
      if (list.length < PLACES_PER_RUN && !isRepeat) places.set(hash, [...list, { value, offset }]);
      known[hash >> 3] = (known[hash >> 3] ?? 0) | (1 << (hash & 7));
    }
  }

  return (text) => {
    const found: Span[] = [];
    for (let end = 0, hash = 0, covered = 0; places.size > 0 && end < text.length; end++) {
      hash = roll(hash, text, end);
      const start = end + 1 - RUN;
      if (!((known[hash >> 3] ?? 0) & (1 << (hash & 7))) || start < covered) continue;
      for (const place of places.get(hash) ?? []) {
        const spans = fragmentAt(text, start, place);
        found.push(...spans);
        covered = Math.max(covered, spans.at(-1)?.[1] ?? 0);
      }
    }
    return found.sort(([a], [b]) => a - b);
  };
}

function roll(hash: number, text: string, index: number): number {
  return ((hash << 4) ^ text.charCodeAt(index)) & HASH_MASK;
}

/** As much of the value as stands around this place, one span to a line. None if that gives nothing away. */
function fragmentAt(text: string, at: number, { value, offset }: RunPosition): Span[] {
  if (!text.startsWith(value.slice(offset, offset + RUN), at)) return [];
  let [start, first] = [at, offset];
  while (first > 0 && text[start - 1] === value[first - 1]) [start, first] = [start - 1, first - 1];

  const spans: Span[] = [];
  let [from, end, last] = [start, at, offset];
  for (;;) {
    while (last < value.length && text[end] === value[last]) [end, last] = [end + 1, last + 1];
    spans.push([from, end]);
    LINE_BREAK.lastIndex = end;
    if (last === value.length || !LINE_BREAK.test(text)) break;
    if (!text.startsWith(value.slice(last, last + 3), LINE_BREAK.lastIndex)) break;
    from = end = LINE_BREAK.lastIndex;
  }
  const isShortened =
    (first === 0 && ELLIPSIS_AFTER.test(text.slice(end, end + 16))) ||
    (last === value.length && ELLIPSIS_BEFORE.test(text.slice(Math.max(0, start - 8), start)));
  return isShortened || isTelling(value.slice(first, last), value) ? spans : [];
}

/** A value may be made of words, which ordinary text has too. So it takes more of those than of a generated key. */
function isTelling(fragment: string, value: string): boolean {
  const { length } = fragment;
  if (length === value.length || length >= 24 || (length >= 16 && length * 2 > value.length)) return true;
  const changesOfCase = (fragment.match(/[a-z](?=[A-Z])|[A-Z](?=[a-z])/g) ?? []).length;
  return length >= 8 && (/\d[a-z]|[a-z]\d{3}/i.test(fragment) || changesOfCase * 2.5 > length);
}
