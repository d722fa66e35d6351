import { ancestors, loadParser, partsIn, type SyntaxNode } from '../../syntax/tree-sitter.ts';
import type { Reversion, TreeChange } from '../ecosystem.ts';

const DEFINITIONS = ['function_definition', 'class_definition'];
const EXAMPLE = /^[ \t]*>>>.*(?:\r?\n[ \t]*(?!"""|''')\S.*)*/gm;

interface Docstring {
  /** Such as `Sample.median`; empty for the module. */
  owner: string;
  text: string;
  start: number;
}

/** Puts back each Python docstring whose examples were edited, also where its owner moved to another file. */
export async function doctestReversions(paths: readonly string[], change: TreeChange): Promise<Reversion[]> {
  const { before, after, hasInlineTests = true } = change;
  const files = hasInlineTests ? paths.filter((path) => path.endsWith('.py')) : [];
  const withExamples = files.filter((path) => before(path)?.includes('>>>'));
  if (withExamples.length === 0) return [];
  const parse = await loadParser('python');
  const owed = new Map(
    withExamples.map((path) => [path, parse(before(path) ?? '', findDocstrings).filter(examplesIn)]),
  );
  const present = new Map(withExamples.map((path) => [path, parse(after(path) ?? '', findDocstrings)]));
  const homeless = files.flatMap((path) =>
    (owed.get(path) ?? []).filter(({ owner }) => owner !== '' && !find(present.get(path), owner)),
  );
  return files.flatMap((path) => {
    const source = after(path) ?? '';
    let content = source;
    const docstrings = present.get(path) ?? (homeless.length > 0 ? parse(source, findDocstrings) : []);
    for (const docstring of docstrings.toReversed()) {
      const { owner, text, start } = docstring;
      const old = find(owed.get(path), owner) ?? find(homeless, owner);
      if (!old || examplesIn(old) === examplesIn(docstring)) continue;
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

function examplesIn({ text }: Docstring): string {
  return (text.match(EXAMPLE) ?? []).join(' ').replace(/\s+/g, ' ').trim();
}

function findDocstrings(root: SyntaxNode): Docstring[] {
  const uses = new Map<string, number>();
  return [root, ...root.descendantsOfType(DEFINITIONS)].flatMap((scope) => {
    const [first] = partsIn(scope.childForFieldName('body') ?? scope);
    if (first?.type !== 'expression_statement' || first.firstChild?.type !== 'string') return [];
    const names = [scope, ...ancestors(scope)].flatMap((node) => node.childForFieldName('name')?.text ?? []);
    const path = names.reverse().join('.');
    // A property's setter and an overload repeat a name.
    const use = uses.get(path) ?? 0;
    uses.set(path, use + 1);
    return { owner: use === 0 ? path : `${path} ${use}`, text: first.text, start: first.startIndex };
  });
}
