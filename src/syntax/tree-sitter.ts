import { createRequire } from 'node:module';
import type * as TreeSitter from 'web-tree-sitter';
import { packagePath } from '../os/files.ts';

export type SyntaxNode = TreeSitter.Node;
export type Grammar = 'python' | 'javascript' | 'typescript' | 'tsx' | 'go' | 'rust';

/** The tree is freed when `read` returns, so its result must hold no node. Offsets index the string. */
export type Parse = <T>(source: string, read: (root: SyntaxNode) => T) => T;

const EXTENSIONS: [RegExp, Grammar][] = [
  [/\.pyi?$/, 'python'],
  [/\.[cm]?jsx?$/, 'javascript'],
  [/\.[cm]?ts$/, 'typescript'],
  [/\.tsx$/, 'tsx'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
];

let runtime: Promise<typeof TreeSitter> | undefined;
const parsers: Partial<Record<Grammar, Promise<Parse>>> = {};

export function grammarFor(path: string): Grammar | undefined {
  return EXTENSIONS.find(([extension]) => extension.test(path))?.[1];
}

/** The first call takes tens of milliseconds, so make it only once the text shows something to find. */
export function loadParser(grammar: Grammar): Promise<Parse> {
  parsers[grammar] ??= loadGrammar(grammar);
  return parsers[grammar];
}

async function loadGrammar(grammar: Grammar): Promise<Parse> {
  runtime ??= loadRuntime();
  const { Language, Parser } = await runtime;
  const parser = new Parser();
  parser.setLanguage(await Language.load(packagePath(`dist/syntax/tree-sitter-${grammar}.wasm`)));
  return (source, read) => {
    const tree = parser.parse(source);
    if (!tree) throw new Error(`the ${grammar} parser gave no tree`);
    try {
      return read(tree.rootNode);
    } finally {
      tree.delete();
    }
  };
}

/** scripts/build.js puts it beside the grammars, outside the bundle that every command reads. */
async function loadRuntime(): Promise<typeof TreeSitter> {
  const path = packagePath('dist/syntax/web-tree-sitter.cjs');
  const library: typeof TreeSitter = createRequire(path)(path);
  await library.Parser.init();
  return library;
}

/** A node's named children, without comments. */
export function partsIn(node: SyntaxNode | null | undefined): SyntaxNode[] {
  return node?.namedChildren.filter((child) => !child.type.endsWith('comment')) ?? [];
}

/** The nodes around this one, from the nearest out. */
export function ancestors({ parent }: SyntaxNode): SyntaxNode[] {
  const found: SyntaxNode[] = [];
  for (let node = parent; node; node = node.parent) found.push(node);
  return found;
}
