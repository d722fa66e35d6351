/** `[T1:pytest]`, as typed. */
export interface Marker {
  tier: string;
  check: string;
  typed: string;
}

const MARKER = /\[ ?T ?(\d+) ?:([^[\]]*)\]/gi;

/** The start of a marker with something wrong in its brackets or its colon. `tuple[T1]` is code. */
const BROKEN_MARKERS = [
  /(?<!\w)[[［【〔][ *`]{0,3}(?:T|Tier)[ -]?\d+(?![\p{L}\d])[^[\]］】〕]{0,60}[\]］】〕]?/iu,
  /[[［【〔(（{<] ?(?:[TТＴ]|Tier) ?[\d０-９]+ ?[:：][^[\])）］】〕}>]{0,60}[\])）］】〕}>]?/iu,
  /\[ ?T\d[\d.]{0,4}(?: [a-z]| ?[:;])[^[\]]{0,60}\]/i,
  /\bT\d+ ?: ?[^\s[\]]{1,60} ?\]/i,
  /\[ ?[TТ][\p{L}?]? ?:[^[\]]{0,60}\]/iu,
];

/** Forms that are ordinary prose unless the word in them is a check's name or a script. */
const NAME = String.raw`([\w@./-]{1,80})`;
const MENTIONS = [
  new RegExp(String.raw`\bT\d ?[:：;=] ?${NAME}`, 'gi'),
  new RegExp(String.raw`[({<] ?T\d[ ,/-]{1,3}${NAME} ?[)}>]`, 'gi'),
  new RegExp(String.raw`(?<!\w)\[(?:[^[\]:]{0,8}: ?)?${NAME} ?\](?!\()`, 'g'),
];

/** Text on one line, less what a Markdown editor or a paste adds and nobody sees. */
function plain(text: string): string {
  return text.replace(/\p{Cf}|\\(?=[[\]_])/gu, '');
}

export function markersIn(text: string): Marker[] {
  return [...plain(text).matchAll(MARKER)].map(([typed, tier, check = '']) => ({
    typed,
    tier: `T${tier}`,
    check: check
      .replace(/[`"']/g, '')
      .replace(/ ?\/ ?/g, '/')
      .trim(),
  }));
}

/** Something that was meant as a marker and would not run as one. */
export function nearMarkerIn(text: string, isCheck: (name: string) => boolean): string | undefined {
  const whole = plain(text);
  const rest = whole.replace(MARKER, '\n');
  const broken = BROKEN_MARKERS.map((pattern) => pattern.exec(rest)?.[0]).find(Boolean);
  if (broken !== undefined || rest !== whole) return broken;
  const mentions = MENTIONS.flatMap((pattern) => [...rest.matchAll(pattern)]);
  return mentions.find(
    ([, name = '']) => isCheck(name.replace(/\.$/, '')) || /\.(?:sh|py)\.?$/.test(name),
  )?.[0];
}
