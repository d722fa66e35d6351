import {
  type Alias,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  Parser,
  parseDocument,
  visit,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import type { UsageError } from '../errors.ts';
import { LIMITS } from '../limits.ts';
import { linesOf, oneLine, quoted, refusalAt } from '../source-text.ts';
import { clip } from '../text.ts';

export interface Entry {
  key: string;
  line: number;
  value: unknown;
}

/** A YAML file that a person wrote: its nodes with their lines, and its aliases followed within the limits. */
export class YamlSource {
  readonly root: unknown;
  readonly #path: string;
  readonly #lines = new LineCounter();
  readonly #targets = new Map<Alias, Node>();
  #valuesRead = 0;

  constructor(path: string, text: string) {
    this.#path = path;
    this.#requireShallow(text);
    const options = { lineCounter: this.#lines, prettyErrors: false, uniqueKeys: false };
    const document = withoutStacks(() => parseDocument(text, options));
    const [error] = [...document.errors, ...document.warnings];
    if (error) {
      const { line } = this.#lines.linePos(error.pos[0]);
      throw this.refusal(line, ...explainYamlError(error, linesOf(text)[line - 1] ?? ''));
    }
    this.root = document.contents;
    this.#linkAliases(document.contents);
  }

  refusal(line: number, cause: string, next: string): UsageError {
    return refusalAt({ path: this.#path, line }, cause, next);
  }

  lineOf(node: unknown): number {
    return this.#lines.linePos(isNode(node) ? (node.range?.[0] ?? 0) : 0).line;
  }

  /** The node itself, or the one that it is an alias of. */
  follow(node: unknown): unknown {
    if (++this.#valuesRead > LIMITS.yamlValues) {
      const cause = `the aliases expand to more than the limit of ${LIMITS.yamlValues} values.`;
      throw this.refusal(this.lineOf(node), cause, 'use fewer aliases');
    }
    return isAlias(node) ? this.#targets.get(node) : node;
  }

  /** A map's entries, after those that its `<<` brings in and it does not set itself. */
  entriesOf(map: YAMLMap): Entry[] {
    const entries = map.items.map(({ key, value }) => {
      const name = this.follow(key);
      const line = this.lineOf(key);
      if (!isScalar(name))
        throw this.refusal(line, 'a key must be a plain word.', 'write `key: value` there');
      return { key: name.source ?? '', line, value };
    });
    const own = entries.filter(({ key }) => key !== '<<');
    const taken = new Set(own.map(({ key }) => key));
    const merged = entries.filter(({ key }) => key === '<<').flatMap((entry) => this.#mergedBy(entry));
    return [...merged.filter(({ key }) => !taken.has(key) && taken.add(key)), ...own];
  }

  #mergedBy({ value, line }: Entry): Entry[] {
    return (isSeq(value) ? value.items : [value]).flatMap((item) => {
      const map = this.follow(item);
      if (isMap(map)) return this.entriesOf(map);
      throw this.refusal(line, '`<<` takes the alias of a map.', 'write `<<: *name`');
    });
  }

  /** Building the nodes is recursive, and a deep enough file would end the process. */
  #requireShallow(text: string): void {
    const parser = new Parser();
    for (const lexeme of new Lexer().lex(text)) {
      Array.from(parser.next(lexeme));
      if (parser.stack.filter((token) => 'items' in token).length > LIMITS.yamlDepth) {
        const line = linesOf(text.slice(0, parser.offset)).length;
        throw this.refusal(line, `nested deeper than the limit of ${LIMITS.yamlDepth}.`, 'flatten it');
      }
    }
  }

  #linkAliases(root: Node | null): void {
    const anchors = new Map<string, Node>();
    visit(root, {
      Node: (_, node, parents) => {
        const refuse = (cause: string, next: string): UsageError =>
          this.refusal(this.lineOf(node), cause, next);
        if (node.anchor) anchors.set(node.anchor, node);
        if (!isAlias(node)) return;
        const target = anchors.get(node.source);
        if (target === undefined || parents.includes(target)) {
          const cause = `${quoted(`*${node.source}`)} reads as a YAML alias, and no anchor of that name ends before it.`;
          throw refuse(cause, 'put quotes around a glob that starts with `*`');
        }
        if (this.#targets.set(node, target).size > LIMITS.yamlAliases) {
          throw refuse(`more aliases than the limit of ${LIMITS.yamlAliases}.`, 'write the values out');
        }
      },
    });
  }
}

/** The parser makes an error for every flaw, and in a file of nothing else their stacks take most of the time. */
function withoutStacks<T>(action: () => T): T {
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  try {
    return action();
  } finally {
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** The cause of a syntax error on `line`, in the terms of what was typed. */
function explainYamlError({ code, message }: YAMLError, line: string): [cause: string, next: string] {
  if (code === 'TAB_AS_INDENT' || /^ *\t/.test(line)) {
    return ['YAML does not allow a tab as an indent.', 'indent with spaces'];
  }
  if (code === 'MULTIPLE_DOCS') {
    return ['a second YAML document starts here, and only one is read.', 'remove the `---` line'];
  }
  if (/^\s*(?:```|~~~)/.test(line)) return ['a Markdown code fence is not YAML.', 'remove the fence lines'];
  if (/[^\S \t\n]/.test(line)) {
    return ['YAML does not take a no-break or wide space for a space.', 'retype the spaces on that line'];
  }
  if (/^\s*\w+(?::\S|：| ?=)/.test(line)) {
    return ['a key must be followed by a colon and a space.', 'write it as `key: value`'];
  }
  return [
    `not valid YAML: ${clip(oneLine(message), 100)}.`,
    'check the indent and the brackets there, and quote a value that holds `: `, `#`, `*` or `!`',
  ];
}
