import { createScanner, type Node } from 'jsonc-parser';
import { lineEndOf } from '../../core/source-text.ts';

// jsonc-parser's own `modify` reformats the neighbours of an edit and drops the comments beside it.

/** Adds an item to an array, or with `key` a property to an object. Every other byte stays. */
export function appendTo(text: string, container: Node, value: unknown, key?: string): string {
  const step = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const lineStart = text.lastIndexOf('\n', container.offset) + 1;
  const outer = lineEndOf(text) + (/^[ \t]*/.exec(text.slice(lineStart))?.[0] ?? '');
  const label = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const item = `\n${label}${JSON.stringify(value, null, step)}`.replaceAll('\n', outer + step);

  const last = container.children?.at(-1);
  if (last) return splice(text, endOffset(last), endOffset(last), `,${item}`);
  const inside = container.offset + 1;
  return splice(
    text,
    inside,
    inside,
    text.slice(inside, endOffset(container)).includes('\n') ? item : item + outer,
  );
}

/** Takes out an item or a property with its comma, which undoes `appendTo`. Comments stay. */
export function removeNode(text: string, node: Node): string {
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const comma = commaAfter(text, endOffset(previous ?? node));
  const opening = previous ? comma : node.parent?.offset;
  const hasOnlyBlanksBefore = opening !== undefined && text.slice(opening + 1, node.offset).trim() === '';
  const start = hasOnlyBlanksBefore ? opening + 1 : node.offset;

  const without = splice(text, start, endOffset(node), '');
  if (comma === undefined) return without;
  const at = previous ? comma : comma - (endOffset(node) - start);
  return splice(without, at, at + 1, '');
}

function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function endOffset(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, insert: string): string {
  return text.slice(0, start) + insert + text.slice(end);
}
