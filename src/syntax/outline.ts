import { type Grammar, loadParser, type SyntaxNode } from './tree-sitter.ts';

/** What a node is, in terms that all the languages share. A `group` or `choice` of one part is that part. */
export type Kind =
  | 'annotation'
  | 'arm'
  | 'assert'
  | 'assign'
  | 'binary'
  | 'block'
  | 'branch'
  | 'call'
  | 'choice'
  | 'class'
  | 'constant'
  | 'function'
  | 'group'
  | 'handler'
  | 'index'
  | 'list'
  | 'loop'
  | 'member'
  | 'name'
  | 'number'
  | 'pair'
  | 'raise'
  | 'return'
  | 'string'
  | 'switch'
  | 'other';

/** By kind, a grammar's node types with spaces between them. */
export type Kinds = Partial<Record<Kind, string>>;

/** A node of a syntax tree as plain data, so that one rule can read any language. */
export interface Code {
  kind: Kind;
  /** The grammar's own names for the node, and for its place in its parent. */
  type: string;
  field?: string;
  text: string;
  start: number;
  end: number;
  parts: Code[];
  parent?: Code;
}

export interface Outline {
  root: Code;
  comments: Code[];
}

export interface OutlineOptions {
  kinds: Kinds;
  /** What is parsed in the source's place. It must be as long. */
  disguise?(source: string): string;
  /** The functions that this refuses get no parts in their bodies, which saves most of the time. */
  isWanted(start: number, end: number): boolean;
}

/** Deeper than people write, and far from the end of the stack. */
const MOST_DEPTH = 200;
const NUMBER = /^[-+]?\s*\.?\d[\w.]*(?:(?<=e)[-+]\d+)?$/i;

export async function loadOutline(
  grammar: Grammar,
  source: string,
  options: OutlineOptions,
): Promise<Outline> {
  const entries = Object.entries(options.kinds) as [Kind, string][];
  const kinds = new Map(entries.flatMap(([kind, types]) => types.split(/\s+/).map((type) => [type, kind])));
  const comments: Code[] = [];

  function convert(node: SyntaxNode, field: string | undefined, depth: number, isShallow = false): Code {
    const { type, startIndex: start, endIndex: end } = node;
    const text = source.slice(start, end);
    const kind = NUMBER.test(text) && kinds.get(type) !== 'block' ? 'number' : (kinds.get(type) ?? 'other');
    const code: Code = { kind, type, field, text, start, end, parts: [] };
    if (isShallow || depth > MOST_DEPTH || kind === 'number') return code;
    const skipsBody = kind === 'function' && !options.isWanted(start, end);
    node.namedChildren.forEach((child, index) => {
      const place = node.fieldNameForNamedChild(index) ?? undefined;
      if (place === 'type' || (kind === 'string' && kinds.get(child.type) !== 'group')) return;
      const isComment = child.type.endsWith('comment');
      const part = convert(child, place, depth + 1, isComment || (skipsBody && place === 'body'));
      (isComment ? comments : code.parts).push(part);
    });
    const [only] = code.parts;
    const isWrapper = kind === 'group' || kind === 'choice';
    if (only && code.parts.length === 1 && isWrapper) return Object.assign(only, { field });
    if (only?.kind === 'block' && code.parts.length === 1 && kind === 'block') code.parts = only.parts;
    for (const part of code.parts) part.parent = code;
    return code;
  }

  const parse = await loadParser(grammar);
  return {
    root: parse(options.disguise?.(source) ?? source, (root) => convert(root, undefined, 0)),
    comments,
  };
}

export function partAt(code: Code | undefined, ...fields: string[]): Code | undefined {
  return code?.parts.find(({ field }) => field !== undefined && fields.includes(field));
}

/** The nodes of these kinds in `code`, itself included, in the order of the text. */
export function findAll(code: Code | undefined, ...kinds: Kind[]): Code[] {
  const found: Code[] = [];
  function visit(each: Code): void {
    if (kinds.includes(each.kind)) found.push(each);
    each.parts.forEach(visit);
  }
  if (code) visit(code);
  return found;
}

/** The nodes around this one, from the nearest out. */
export function around({ parent }: Code): Code[] {
  return parent ? [parent, ...around(parent)] : [];
}

export function enclosing(code: Code, ...kinds: Kind[]): Code | undefined {
  return around(code).find(({ kind }) => kinds.includes(kind));
}

/** What stands between the first two parts, such as `==` or `not in`. */
export function operator({ text, start, parts: [left, right] }: Code): string {
  const between = left && right ? text.slice(left.end - start, right.start - start) : '';
  return /not in|is not|[a-z]+|[^\w\s()]+/.exec(between)?.[0] ?? '';
}

/** The last word of what is called: `get` for `table.get(key)`. */
export function calledName(call: Code): string {
  return /\w+$/.exec(call.parts[0]?.text ?? '')?.[0] ?? '';
}

/** What a method is called on. */
export function receiver({ parts: [callee] }: Code): Code | undefined {
  return callee?.kind === 'member' ? callee.parts[0] : undefined;
}

export function callArguments(call: Code): Code[] {
  const list = partAt(call, 'arguments');
  return list?.kind === 'loop' ? [list] : (list?.parts ?? []);
}

/** The name of a function or class, or that of the variable or key that it is given to. */
export function definedName(code: Code): string {
  if (code.parent?.type === 'export_statement' && !partAt(code, 'name')) return 'default';
  const isGiven = code.parent?.kind === 'assign' || code.parent?.kind === 'pair';
  const name = partAt(code, 'name') ?? (isGiven ? code.parent?.parts[0] : undefined);
  return /(\w+)\W*$/.exec(name?.text ?? '')?.[1] ?? '';
}

/** The nearest function that has a name. */
export function owner(code: Code): Code | undefined {
  return around(code).find((each) => each.kind === 'function' && definedName(each) !== '');
}

export function parameterNames(definition: Code | undefined): string[] {
  const list = partAt(definition, 'parameters', 'parameter');
  const names = findAll(list, 'name').filter(({ field }) => field !== 'value' && field !== 'right');
  return names.map(({ text }) => text).filter((name) => name !== 'self' && name !== 'cls');
}

/** What a function does, less its docstring. */
export function statements(definition: Code): Code[] {
  const body = partAt(definition, 'body');
  if (body?.kind !== 'block') return body ? [body] : [];
  return body.parts.filter(
    ({ kind }, index) => kind !== 'string' || index > 0 || !/^\w?(?:"""|''')/.test(body.text),
  );
}

/** The decorators or attributes before a definition. */
export function annotations(code: Code): string {
  const siblings = code.parent?.parts ?? [];
  const before = siblings.slice(0, siblings.indexOf(code));
  return before
    .slice(before.findLastIndex(({ kind }) => kind !== 'annotation') + 1)
    .map(({ text }) => text)
    .join('\n');
}
