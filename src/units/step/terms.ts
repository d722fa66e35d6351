import { linesOf, oneLine, quoted, refusalAt } from '../../core/source-text.ts';
import type { Terms } from '../../core/unit.ts';
import { parseGlobs } from '../../syntax/step-file/header.ts';
import { deliverableStart, itemText, lockStart, parseItems } from '../../syntax/step-file/items.ts';
import type { SectionName } from '../../syntax/step-file/sections.ts';
import type { StepFile } from '../../syntax/step-file/step-file.ts';
import { findSection } from '../../syntax/step-file/step-file.ts';

type Binding = 'test' | 'keep';

/** A test's id may have parameters in brackets, and a glob a class of characters. */
const MARKER = /\[ ?(tests?|keep) ?:((?:[^[\]]|\[[^[\]]*\])*)\]/gi;
const NEAR_MARKER = /[[(] ?(?:tests?|keep) ?[:=]|\[ ?(?:tests?|keep) [^\s\]]*[/.:][^\]]*\]/i;
/** What the skeleton shows in a marker's place. */
const EXAMPLES = ['FILE::NAME', 'GLOB'];

/** What a step asks of the work beyond its gates. A marker that would check nothing is refused. */
export function parseTerms(step: StepFile): Omit<Terms, 'needs_proof'> & { waivesProof: boolean } {
  const section = { test: 'delivers', keep: 'locks' } as const;
  for (const { name, body, line } of step.sections) {
    const markers = name === 'status' ? [] : findMarkers(oneLine(body));
    const stray = markers.find(({ kind }) => section[kind] !== name);
    if (stray)
      throw refusalAt(
        { path: step.path, line },
        `${quoted(stray.typed)} means nothing in this section.`,
        `move it to ${stray.kind === 'test' ? 'what the unit delivers' : 'the LOCKs'}`,
      );
  }
  const deliverables = parseBindings(step, 'test', section.test, deliverableStart);
  const locks = parseBindings(step, 'keep', section.keep, lockStart);
  return {
    deliverables: deliverables.map(({ id, values }) => ({
      id,
      tests: values.map((value) => value.replace(/^([`"'])(.*)\1$/, '$2')),
    })),
    locks: locks.map(({ id, values }) => ({ id, keep: values.flatMap(parseGlobs) })),
    waivesProof: parseProof(step) === 'none',
  };
}

function parseBindings(
  step: StepFile,
  kind: Binding,
  name: SectionName,
  start: typeof lockStart,
): { id: string; values: string[] }[] {
  const { body = '', line = 0 } = findSection(step, name) ?? {};
  const { before, items } = parseItems(body, line + 1, start);
  const unnumbered = { id: kind === 'test' ? 'delivers' : 'locks', line: line + 1, lines: before };
  return [unnumbered, ...items].flatMap((item) => {
    const text = itemText(item);
    const values = findMarkers(text).map(({ value }) => value);
    if (values.includes('') || NEAR_MARKER.test(unescaped(text).replace(MARKER, ''))) {
      const form = kind === 'test' ? '[test: FILE::NAME]' : '[keep: GLOB]';
      throw refusalAt(
        { path: step.path, line: item.line },
        `${item.id} has a marker that cannot be read.`,
        `write it as ${form}`,
      );
    }
    return item === unnumbered && values.length === 0 ? [] : { id: item.id, values };
  });
}

function findMarkers(text: string): { typed: string; kind: Binding; value: string }[] {
  return [...unescaped(text).matchAll(MARKER)]
    .map(([typed, word = '', value = '']) => ({
      typed,
      kind: /keep/i.test(word) ? ('keep' as const) : ('test' as const),
      value: value.trim(),
    }))
    .filter(({ value }) => !EXAMPLES.includes(value));
}

/** Markdown editors put a backslash before these. */
function unescaped(text: string): string {
  return text.replace(/\p{Cf}|\\(?=[[\]_*])/gu, '');
}

function parseProof({ path, header, proof = 'tests' }: StepFile): string {
  const word = /\w+/.exec(proof)?.[0].toLowerCase() ?? '';
  if (word === 'none' || word === 'tests') return word;
  const line = linesOf(header).findIndex((each) => /proof[*_ ]*:/i.test(each)) + 1;
  throw refusalAt(
    { path, line },
    `\`Proof:\` is ${quoted(proof)}, and must be \`tests\` or \`none\`.`,
    'write `Proof: none` for a refactoring or prose, or remove the line',
  );
}
