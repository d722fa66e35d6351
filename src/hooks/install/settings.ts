import {
  findNodeAtLocation,
  getNodeValue,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type { UsageError } from '../../core/errors.ts';
import { BOM, linesOf, refusalAt } from '../../core/source-text.ts';
import { OWN_COMMAND } from '../agents.ts';
import { appendTo, removeNode } from './json-splice.ts';

/** b3ubot's part of an agent's settings. */
export interface HookSettings {
  /** Keys that the file needs beside `hooks`. */
  header: Record<string, unknown>;
  /** One entry for each event. */
  entries: Record<string, unknown>;
}

/** An agent's settings file, edited in place: the person's keys, order, comments and layout stay. */
export class SettingsFile {
  readonly path: string;
  readonly text: string;
  private readonly root: Node;

  constructor(path: string, text: string | undefined) {
    this.path = path;
    this.text = text?.trim() ? text : '{}\n';
    const errors: ParseError[] = [];
    const root = parseTree(this.text.replace(BOM, ' '), errors, { allowTrailingComma: true });
    if (errors[0])
      throw this.refusal(errors[0], `this is not JSON (${printParseErrorCode(errors[0].error)})`);
    if (root?.type !== 'object') throw this.refusal({ offset: 0 }, 'this is not a JSON object');
    this.root = root;
  }

  /** By Claude Code's switch, or by Gemini CLI's. */
  get turnsHooksOff(): boolean {
    const valueAt = (...path: string[]): unknown => findNodeAtLocation(this.root, path)?.value;
    return valueAt('disableAllHooks') === true || valueAt('hooksConfig', 'enabled') === false;
  }

  /** Whether the file says anything but `header`. */
  saysMoreThan(header: HookSettings['header']): boolean {
    return !['{}', JSON.stringify(header)].includes(this.text.replace(/\s/g, ''));
  }

  withHooks({ header, entries }: HookSettings): SettingsFile {
    const present = this.events().flatMap(([event, list]) =>
      (list.children ?? [])
        .filter((entry) => findOwnPart(entry))
        .map((entry) => [event, getNodeValue(entry)]),
    );
    const canonical = (pairs: unknown[][]): string =>
      pairs
        .map((pair) => JSON.stringify(pair))
        .sort()
        .join();
    if (canonical(present) === canonical(Object.entries(entries))) return this;

    let file = this.withoutHooks();
    for (const [key, value] of Object.entries({ ...header, hooks: {} })) file = file.withKey([], key, value);
    for (const [event, entry] of Object.entries(entries)) {
      file = file.withKey(['hooks'], event, []);
      file = file.edited(appendTo(file.text, file.container(['hooks', event], 'array'), entry));
    }
    return file;
  }

  withoutHooks(): SettingsFile {
    const own = this.ownPart();
    return own ? this.edited(removeNode(this.text, own)).withoutHooks() : this;
  }

  /** The first piece that is b3ubot's alone, with whatever would be left empty around it. */
  private ownPart(): Node | undefined {
    let part = this.events()
      .flatMap(([, list]) => list.children ?? [])
      .map(findOwnPart)
      .find(Boolean);
    while (part?.parent && part.parent !== this.root && isOnlyContent(part)) part = part.parent;
    return part;
  }

  private events(): [string, Node][] {
    return (findNodeAtLocation(this.root, ['hooks'])?.children ?? []).flatMap(
      ({ children: [key, list] = [] }) => (list?.type === 'array' ? [[key?.value, list]] : []),
    );
  }

  private withKey(path: string[], key: string, value: unknown): SettingsFile {
    const object = this.container(path, 'object');
    const given = (object.children ?? []).filter((property) => property.children?.[0]?.value === key);
    if (given[1]) throw this.refusal(given[1], `\`${key}\` is given twice`);
    return given[0] ? this : this.edited(appendTo(this.text, object, value, key));
  }

  private container(path: string[], type: 'object' | 'array'): Node {
    const node = findNodeAtLocation(this.root, path);
    if (node?.type === type) return node;
    throw this.refusal(node ?? this.root, `\`${path.join('.')}\` must be an ${type}`);
  }

  private edited(text: string): SettingsFile {
    return new SettingsFile(this.path, text);
  }

  private refusal({ offset }: { offset: number }, cause: string): UsageError {
    const line = Math.max(1, linesOf(this.text.slice(0, offset + 1)).length);
    return refusalAt({ path: this.path, line }, `${cause}.`, `mend ${this.path}, and run the command again`);
  }
}

/** An entry is a command, or a group of commands that may also hold the person's own. */
function findOwnPart(entry: Node): Node | undefined {
  const commands = findNodeAtLocation(entry, ['hooks'])?.children ?? [entry];
  const own = commands.filter((node) => OWN_COMMAND.test(findNodeAtLocation(node, ['command'])?.value));
  return own.length > 0 && own.length === commands.length ? entry : own[0];
}

function isOnlyContent({ parent }: Node): boolean {
  return parent?.type === 'property' || parent?.children?.length === 1;
}
