/** An item of a Rust file, with the comments and attributes before it. An inner attribute is an item too. */
export interface Item {
  text: string;
  /** Its kind and name, such as `fn median`, or the whole head of an `impl`. */
  key: string;
  /** The comments and attributes before it. */
  lead: string;
  /** Its attributes and head, with strings and comments blanked. */
  head: string;
  /** For a `mod`, `impl` or `trait` with braces: `text` is `open`, the items, then `close`. */
  inner?: { open: string; items: Item[]; close: string };
}

/** A string that is never closed runs to the end, or each later quote would start another search. */
const LITERAL_OR_COMMENT =
  /\/\/.*|\/\*|(?<!\w)[bc]?r(#*)"[\s\S]*?(?:"\1|$)|"[^"\\]*(?:\\[\s\S][^"\\]*)*(?:"|\\?$)|'(?:\\.[^'\n]*|[^'\\\n])'/gu;
const PAIRS = ['()', '[]', '{}'];
const ATTRIBUTE = /#\s*(?:!\s*)?\[(?:[^[\]]|\[[^\]]*\])*\]/g;
const NAMED =
  /\b(?:fn|mod|struct|enum|union|trait|type|macro_rules!|static(?: mut)?|const(?! (?:unsafe |async )?fn)) \w+/;
const CONTAINER = /^(?:pub(?: ?\([^)]*\))? )?(?:unsafe )?(?:mod|impl|trait)\b/;
/** In these a closing brace is part of a value or an import list, and the item goes on to its semicolon. */
const ENDS_AT_SEMICOLON =
  /^(?:pub(?: ?\([^)]*\))? )?(?:use|static|type|const(?! (?:unsafe |async |extern )*fn))\b/;

/** The items of a file, and what follows the last. Throws if its brackets do not match. */
export function parseRust(source: string): { items: Item[]; rest: string } {
  return itemsIn(source, blankLiterals(source));
}

/** The same text with comments as spaces, and strings and characters as underscores. */
function blankLiterals(source: string): string {
  const pattern = new RegExp(LITERAL_OR_COMMENT);
  let code = '';
  for (let found = pattern.exec(source); found; found = pattern.exec(source)) {
    if (found[0] === '/*') pattern.lastIndex = endOfComment(source, found.index);
    code += source.slice(code.length, found.index);
    code += (found[0].startsWith('/') ? ' ' : '_').repeat(pattern.lastIndex - found.index);
  }
  return code + source.slice(code.length);
}

function endOfComment(source: string, start: number): number {
  let depth = 0;
  for (const mark of source.slice(start).matchAll(/\/\*|\*\//g)) {
    depth += mark[0] === '/*' ? 1 : -1;
    if (depth === 0) return start + mark.index + 2;
  }
  throw new SyntaxError('a comment is not closed');
}

function itemsIn(source: string, code: string): { items: Item[]; rest: string } {
  const items: Item[] = [];
  let start = 0;
  let brace: number | undefined;
  const open: string[] = [];
  for (const { 0: mark, index } of code.matchAll(/[()[\]{};]/g)) {
    if (mark === '{' && open.length === 0) brace ??= index;
    if ('([{'.includes(mark)) open.push(mark);
    else if (mark !== ';' && !PAIRS.includes(`${open.pop()}${mark}`)) throw unmatched();
    if (open.length > 0) continue;
    const head = code.slice(start, brace ?? index + 1);
    const closesItem = mark === '}' && !ENDS_AT_SEMICOLON.test(bare(head));
    if (!(mark === ';' || closesItem || (mark === ']' && isInnerAttribute({ head })))) continue;

    const text = source.slice(start, index + 1);
    const keyword = head.replace(ATTRIBUTE, (found) => ' '.repeat(found.length)).search(/\S|$/);
    const key = NAMED.exec(bare(head))?.[0] ?? bare(head);
    const item: Item = { text, key, head, lead: text.slice(0, keyword) };
    if (brace !== undefined && CONTAINER.test(bare(head))) {
      const body = itemsIn(source.slice(brace + 1, index), code.slice(brace + 1, index));
      item.inner = { open: source.slice(start, brace + 1), items: body.items, close: `${body.rest}}` };
    }
    items.push(item);
    start = index + 1;
    brace = undefined;
  }
  if (open.length > 0) throw unmatched();
  return { items, rest: source.slice(start) };
}

function unmatched(): SyntaxError {
  return new SyntaxError('brackets do not match');
}

function bare(head: string): string {
  return head.replace(ATTRIBUTE, '').replace(/\s+/g, ' ').trim();
}

const ONLY_IN_TESTS = /#\[cfg\((?:test|doctest|all\((?:[^()]*,|.*\),)?test[,)].*)[)\]]/;
const TEST_ATTRIBUTE = /#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)[(\]]/;
const GATES_THE_MODULE = /^#!\[(?:cfg\(.*\btest\b|test_runner)/;

export function isTestItem({ head }: Item): boolean {
  const attributes = head.match(ATTRIBUTE)?.map((attribute) => attribute.replace(/\s/g, '')) ?? [];
  return attributes.some(
    (one) => ONLY_IN_TESTS.test(one) || TEST_ATTRIBUTE.test(one) || GATES_THE_MODULE.test(one),
  );
}

export function isInnerAttribute({ head }: Pick<Item, 'head'>): boolean {
  return /^\s*#\s*!/.test(head);
}
