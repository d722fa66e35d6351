import { INNER_ATTRIBUTE, joinItems, type RustItem } from './items.ts';

const OUTER_DOCS = /^[ \t]*\/\/\/.*\r?\n/gm;
const INNER_DOCS = /^[ \t]*\/\/!.*\r?\n/gm;
/** Source that asks whether it is being tested. */
const ASKS = /(\bcfg!?\((?:not\()?)test(?=\))/g;

/** The new file with the reference's inline tests and doctests in the place of its own. */
export function mergeInlineTests(
  reference: readonly RustItem[],
  items: readonly RustItem[],
  before: string,
  after: string,
): string {
  const rest = after.slice(joinItems(items).length);
  // The old tests may rely on branches that were there for them, so only a file's first ones are shut.
  const shut = before !== '' && !asksForTests(reference) ? shutTestBranches : (text: string): string => text;
  return withExamples(mergeItems(reference, items, shut) + rest, before, INNER_DOCS);
}

function asksForTests(items: readonly RustItem[]): boolean {
  return items.some((item) => {
    if (item.isTest) return false;
    return item.inner ? asksForTests(item.inner.items) : item.text.match(ASKS) !== null;
  });
}

/** `any()` is never true. */
function shutTestBranches(code: string): string {
  return code.replace(ASKS, '$1any()');
}

function mergeItems(
  reference: readonly RustItem[],
  current: readonly RustItem[],
  shut: (code: string) => string,
): string {
  const owed = reference.filter((item) => item.isTest);
  const unmatched = reference.filter((item) => !item.isTest);
  const placed = current.map((item) => {
    if (item.isTest) {
      const old = take(owed, item);
      return old ? restored(old, item) : innerDocs(item);
    }
    const old = take(unmatched, item);
    const { inner, lead, text } = item;
    const code = inner
      ? inner.open.slice(lead.length) + mergeItems(old?.inner?.items ?? [], inner.items, shut) + inner.close
      : shut(text.slice(lead.length));
    return withExamples(shut(lead), old?.lead ?? '', OUTER_DOCS) + code;
  });
  const lost = owed.filter((item) => item.key !== INNER_ATTRIBUTE);
  return [...placed, ...lost.map((item) => `\n${item.text.replace(INNER_DOCS, '')}`)].join('');
}

function take(items: RustItem[], like: RustItem): RustItem | undefined {
  const at = items.findIndex(({ key }) => key === like.key);
  return at < 0 ? undefined : items.splice(at, 1)[0];
}

function restored(old: RustItem, current: RustItem): string {
  const code = (item: RustItem): string => item.text.replace(INNER_DOCS, '').trim().replaceAll('\r', '');
  return code(old) === code(current) ? current.text : `${innerDocs(current)}\n${code(old)}`;
}

/** The module's own documentation stands before its first item, whichever that is. */
function innerDocs(item: RustItem): string {
  return item.lead.match(INNER_DOCS)?.join('') ?? '';
}

/** Puts the reference's doc comment back, if an example that it had was edited or removed. */
function withExamples(text: string, reference: string, docs: RegExp): string {
  const now = examplesIn(text, docs);
  if (examplesIn(reference, docs).every((example) => now.includes(example))) return text;
  const comment = reference.match(docs)?.join('') ?? '';
  const rest = text.replace(docs, '');
  return docs === INNER_DOCS ? comment + rest : `${rest}\n${comment}`;
}

function examplesIn(text: string, docs: RegExp): string[] {
  const lines = text.match(docs)?.map((line) => line.trim().slice(3).trim()) ?? [];
  const fenced = lines.join('\n').match(/^```.*\n[\s\S]*?^```/gm) ?? [];
  return fenced.filter((example) => !/^```.*(?:text|ignore|toml|json|sh\b|console)/.test(example));
}
