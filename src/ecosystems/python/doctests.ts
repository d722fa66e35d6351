import type { Reversion, SideQuestion } from '../../verify/guard/side-question.ts';

const TOKEN =
  /^([ \t]*)(?:async +)?(?:def|class) +(\w+)|#.*|[rRuU]?("""|''')(?:\\[\s\S]|[^\\])*?\3|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/gm;
const EXAMPLE = /^[ \t]*>>>.*(?:\r?\n[ \t]*(?!"""|''')\S.*)*/gm;

interface Docstring {
  /** Such as `Sample.median`; empty for the module. */
  owner: string;
  text: string;
  start: number;
}

/** Puts back each Python docstring whose examples were edited, also where its owner moved to another file. */
export function doctestReversions(paths: readonly string[], question: SideQuestion): Reversion[] {
  const { before, after, hasInlineTests = true } = question;
  const files = hasInlineTests ? paths.filter((path) => path.endsWith('.py')) : [];
  const owed = new Map(files.map((path) => [path, docstringsOf(before(path)).filter(examplesOf)]));
  if ([...owed.values()].every((docstrings) => docstrings.length === 0)) return [];

  const present = new Map(files.map((path) => [path, docstringsOf(after(path))]));
  const homeless = files.flatMap((path) =>
    (owed.get(path) ?? []).filter(({ owner }) => owner !== '' && !find(present.get(path), owner)),
  );
  return files.flatMap((path) => {
    const source = after(path) ?? '';
    let content = source;
    for (const docstring of (present.get(path) ?? []).toReversed()) {
      const { owner, text, start } = docstring;
      const old = find(owed.get(path), owner) ?? find(homeless, owner);
      if (!old || examplesOf(old) === examplesOf(docstring)) continue;
      content = content.slice(0, start) + old.text + content.slice(start + text.length);
    }
    return content === source ? [] : { path, content };
  });
}

/** Whether the only tests in this source are doctests. */
export function holdsOnlyDoctests(source: string): boolean {
  return source.includes('>>>') && !/^\s*(?:async +)?def test/m.test(source);
}

function find(docstrings: readonly Docstring[] | undefined, owner: string): Docstring | undefined {
  return docstrings?.find((docstring) => docstring.owner === owner);
}

function examplesOf({ text }: Docstring): string {
  return (text.match(EXAMPLE) ?? []).join(' ').replace(/\s+/g, ' ').trim();
}

function docstringsOf(source = ''): Docstring[] {
  const docstrings: Docstring[] = [];
  const uses = new Map<string, number>();
  let scopes: { indent: number; name: string }[] = [];
  let isAwaited = true;
  for (const { 0: text, 1: margin = '', 2: name, 3: quotes, index: start } of source.matchAll(TOKEN)) {
    if (name !== undefined) {
      scopes = [...scopes.filter(({ indent }) => indent < margin.length), { indent: margin.length, name }];
      isAwaited = true;
    } else if (quotes && isAwaited) {
      isAwaited = false;
      if (source.slice(source.lastIndexOf('\n', start) + 1, start).trim() !== '') continue;
      // A property's setter and an overload repeat a name.
      const path = scopes.map((scope) => scope.name).join('.');
      const use = uses.get(path) ?? 0;
      uses.set(path, use + 1);
      docstrings.push({ owner: use === 0 ? path : `${path} ${use}`, text, start });
    }
  }
  return docstrings;
}
