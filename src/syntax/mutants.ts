import { diffLines } from 'diff';
import type { Grammar, SyntaxNode } from './tree-sitter.ts';
import { loadParser } from './tree-sitter.ts';

/** How one language's functions are broken on purpose. */
export interface MutationRules {
  grammars: readonly Grammar[];
  /** The grammar's node types for a function. */
  functions: readonly string[];
  /** Bodies that give a wrong result and raise nothing, the likeliest to be noticed first. */
  wrongBodies(definition: SyntaxNode, body: string): string[];
  /** Whether this node is, or holds only, tests that live in a source file. */
  isTestCode?(node: SyntaxNode): boolean;
}

/** A changed function, or the changed code outside any, with the texts of its file in which it is broken. */
export interface MutationSite {
  name: string;
  line: number;
  mutants: string[];
}

const MOST_MUTANTS = 5;
const OPERATORS: Record<string, string> = {
  ...{ '+': '-', '-': '+', '*': '+', '/': '*', '%': '*', '<': '>=', '>': '<=', '<=': '>', '>=': '<' },
  ...{ '==': '!=', '!=': '==', '===': '!==', '!==': '===', '&&': '||', '||': '&&', and: 'or', or: 'and' },
};
const BOOLEANS: Record<string, string> = { true: 'false', false: 'true', True: 'False', False: 'True' };
const HOLDS_A_VALUE = /assignment|declarator|pair|return|_spec$|const_item|static_item/;

/** The places where `after` differs from `before` in more than comments. */
export async function findMutationSites(
  grammar: Grammar,
  rules: MutationRules,
  before: string,
  after: string,
): Promise<MutationSite[]> {
  const rows = changedRows(before, after);
  const replacing = ({ startIndex, endIndex }: SyntaxNode, text: string): string =>
    after.slice(0, startIndex) + text + after.slice(endIndex);
  const parse = await loadParser(grammar);
  return parse(after, (root) => {
    const sites = new Map<number, MutationSite>();

    function siteFor(definition: SyntaxNode | undefined, token: SyntaxNode): MutationSite {
      const known = sites.get(definition?.id ?? root.id);
      if (known) return known;
      const body = definition?.childForFieldName('body');
      const site = {
        name: definition ? functionName(definition) : 'the top level',
        line: (definition ?? token).startPosition.row + 1,
        mutants:
          definition && body
            ? rules.wrongBodies(definition, body.text).map((text) => replacing(body, text))
            : [],
      };
      sites.set(definition?.id ?? root.id, site);
      return site;
    }

    function visit(node: SyntaxNode, outer?: SyntaxNode): void {
      const isChanged = rows.some(
        ([first, last]) => first <= node.endPosition.row && node.startPosition.row <= last,
      );
      if (!isChanged || node.type.endsWith('comment') || rules.isTestCode?.(node)) return;
      // A callback belongs to the function that it is written in.
      const isOwn = rules.functions.includes(node.type) && (!outer || functionName(node) !== UNNAMED);
      const definition = isOwn ? node : outer;
      const isString = /^(?:interpreted_)?string(?:_literal)?$/.test(node.type);
      if (node.childCount > 0 && !isString) {
        for (const child of node.children) visit(child, definition);
        return;
      }
      const wrong = isString ? wrongString(node) : wrongToken(node);
      const { mutants } = siteFor(definition, node);
      if (wrong !== undefined && mutants.length < MOST_MUTANTS) mutants.push(replacing(node, wrong));
    }

    visit(root);
    return [...sites.values()].filter(({ mutants }) => mutants.length > 0);
  });
}

const UNNAMED = 'a function';

function functionName(definition: SyntaxNode): string {
  const named = (node: SyntaxNode | null): SyntaxNode | undefined =>
    ['name', 'left', 'key'].flatMap((field) => node?.childForFieldName(field) ?? [])[0];
  return (named(definition) ?? named(definition.parent))?.text ?? UNNAMED;
}

function wrongToken({ text, isNamed, parent }: SyntaxNode): string | undefined {
  if (/^\d{1,15}$/.test(text)) return String(Number(text) + 1);
  const table =
    isNamed || Object.hasOwn(BOOLEANS, text)
      ? BOOLEANS
      : /binary|boolean_operator|comparison/.test(parent?.type ?? '')
        ? OPERATORS
        : {};
  return new Map(Object.entries<string>(table)).get(text);
}

/** Not a docstring, nor the name of a module. */
function wrongString({ parent }: SyntaxNode): string | undefined {
  return HOLDS_A_VALUE.test(parent?.type ?? '') ? '"wrong"' : undefined;
}

/** The ranges of rows in `after` that are new. Where lines were only removed, the row before them. */
function changedRows(before: string, after: string): [first: number, last: number][] {
  const ranges: [number, number][] = [];
  let row = 0;
  const parts = diffLines(before, after, { stripTrailingCr: true });
  parts.forEach(({ added, removed, count }, at) => {
    if (added) ranges.push([row, row + count - 1]);
    if (removed && !parts[at + 1]?.added) ranges.push([row - 1, row - 1]);
    if (!removed) row += count;
  });
  return ranges;
}
