/** Cuts a text into its test side and the rest. */
type Sorter = (text: string) => { tests: string[]; source: string };

/** The graft for a format in which the place of a piece does not matter. */
export function graftPieces(before: string, after: string, sort: Sorter): string | undefined {
  const [reference, current] = [sort(before), sort(after)];
  if (sameWords(reference.tests.join('\n'), current.tests.join('\n'))) return undefined;
  return `${[current.source, ...reference.tests].map((piece) => piece.trimEnd()).join('\n')}\n`;
}

/** Sorts a text that `pieces` spells out. */
export function sortPieces(
  pieces: readonly string[],
  isTestSide: (piece: string) => boolean,
): ReturnType<Sorter> {
  return { tests: pieces.filter(isTestSide), source: pieces.filter((piece) => !isTestSide(piece)).join('') };
}

export function sameWords(one: string, other: string): boolean {
  return one.trim().split(/\s+/).join(' ') === other.trim().split(/\s+/).join(' ');
}
