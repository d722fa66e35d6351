import { closest, distance } from 'fastest-levenshtein';

/** "1 test", "2 tests". */
export function count(amount: number, singular: string, plural = `${singular}s`): string {
  return `${amount} ${amount === 1 ? singular : plural}`;
}

/** "a, b, c and 4 more". */
export function listSome(items: readonly string[], most = 5): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function clip(text: string, longest: number): string {
  return text.length > longest ? `${text.slice(0, longest - 1)}…` : text;
}

/** The first line that says anything. */
export function firstLine(text: string, longest = 300): string {
  return clip(/\S.*/.exec(text)?.[0].trimEnd() ?? '', longest);
}

/** A word as a person would type it into a shell. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** Controls but for tab and line feed, the marks that reorder text, and what XML cannot hold. */
const UNSEEN = /[^\P{Cc}\t\n]|[\p{Cs}\u202A-\u202E\u2066-\u2069\uFFFE\uFFFF]/gu;

/** Text from a test, a diff or a model, with whatever would steer a terminal or hide in a page spelled out. */
export function visible(text: string): string {
  return text.replace(/\r$/gm, '').replace(UNSEEN, (character) => {
    const code = character.charCodeAt(0);
    return code < 0x100 ? `\\x${code.toString(16).padStart(2, '0')}` : `\\u${code.toString(16)}`;
  });
}

/** The valid name that `typed` is most likely a slip for, if any is near enough to be one. */
export function nearest(typed: string, names: readonly string[]): string | undefined {
  const word = typed.slice(0, 100).toLowerCase();
  const lowered = names.map((name) => name.toLowerCase());
  if (word === '' || names.length === 0) return undefined;
  const best = closest(word, lowered);
  if (distance(word, best) <= Math.max(2, word.length / 2)) return names[lowered.indexOf(best)];
  return names[lowered.findIndex((name) => name.startsWith(word) || word.startsWith(name))];
}

/** " Did you mean `x`?", or nothing. */
export function didYouMean(name: string | undefined): string {
  return name === undefined ? '' : ` Did you mean \`${name}\`?`;
}
