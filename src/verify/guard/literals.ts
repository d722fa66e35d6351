/** A string in source code of any common language. */
export interface Literal {
  text: string;
  start: number;
  end: number;
}

const TOKEN =
  /\/\/go:embed (.*)|\/\/.*|\/\*[\s\S]*?\*\/|(?<!\S)#(?![[!\w]).*|"""[\s\S]*?"""|'''[\s\S]*?'''|"((?:\\.|[^"\\\n]){0,500})"|'((?:\\.|[^'\\\n]){0,500})'|`([^`]{0,2000})`/g;

/** Comments and docstrings are passed over. */
export function findLiterals(source: string): Literal[] {
  return [...source.matchAll(TOKEN)].flatMap((match) => {
    const text = match[1] ?? match[2] ?? match[3] ?? match[4];
    return text === undefined ? [] : { text, start: match.index, end: match.index + match[0].length };
  });
}

export function isImported(source: string, { start }: Literal): boolean {
  return /\b(?:from|import|require(?:_relative)?)\s*\(?\s*$/.test(
    source.slice(Math.max(0, start - 24), start),
  );
}
