import { closest, distance } from 'fastest-levenshtein';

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
