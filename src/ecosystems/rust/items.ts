import { partsIn, type SyntaxNode } from '../../syntax/tree-sitter.ts';

/** An item of a Rust file, with the comments and attributes before it. An inner attribute is an item too. */
export interface RustItem {
  text: string;
  /** Its kind and name, such as `function_item median`, or the whole head of an `impl`. */
  key: string;
  /** The comments and attributes before it. */
  lead: string;
  /** Whether an attribute makes it a test, or compiles it only for tests. */
  isTest: boolean;
  /** For a `mod`, `impl` or `trait` with braces: `text` is `open`, the items, then `close`. */
  inner?: { open: string; items: RustItem[]; close: string };
}

export const INNER_ATTRIBUTE = 'inner_attribute_item';

const ONLY_IN_TESTS = /#\[cfg\((?:test|doctest|all\((?:[^()]*,|.*\),)?test[,)].*)[)\]]/;
const TEST_ATTRIBUTE = /#\[(?:\w+::)*(?:test|rstest|test_case|quickcheck|proptest|wasm_bindgen_test)[(\]]/;
const GATES_THE_MODULE = /^#!\[(?:cfg\(.*\btest\b|test_runner)/;

/** The items of a file or of a body in braces. Their texts follow each other with no gap, from `from` on. */
export function itemsIn(parent: SyntaxNode, source: string, from = 0): RustItem[] {
  const items: RustItem[] = [];
  let [start, isTest] = [from, false];
  for (const node of partsIn(parent)) {
    if (node.type.endsWith('attribute_item')) isTest ||= marksTest(node);
    if (node.type === 'attribute_item') continue;
    const text = source.slice(start, node.endIndex);
    const lead = node.type === INNER_ATTRIBUTE ? text : source.slice(start, node.startIndex);
    const item: RustItem = { text, key: keyFor(node), lead, isTest };
    const body = node.childForFieldName('body');
    if (body?.type === 'declaration_list' && node.type !== 'foreign_mod_item') {
      const open = source.slice(start, body.startIndex + 1);
      const inside = itemsIn(body, source, body.startIndex + 1);
      item.inner = { open, items: inside, close: text.slice(open.length + joinItems(inside).length) };
    }
    items.push(item);
    [start, isTest] = [node.endIndex, false];
  }
  return items;
}

export function joinItems(items: readonly RustItem[]): string {
  return items.map(({ text }) => text).join('');
}

function marksTest(attribute: SyntaxNode): boolean {
  const words = attribute.text.replace(/"[^"]*"|\/\/.*|\/\*.*?\*\/|\s/g, '');
  return [ONLY_IN_TESTS, TEST_ATTRIBUTE, GATES_THE_MODULE].some((pattern) => pattern.test(words));
}

function keyFor(node: SyntaxNode): string {
  if (node.type === INNER_ATTRIBUTE) return node.type;
  const name = node.childForFieldName('name')?.text ?? node.text.split('{', 1)[0] ?? '';
  return `${node.type} ${name.replace(/\s+/g, ' ').trim()}`;
}
