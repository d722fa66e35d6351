import { isMap, isScalar, isSeq, type Scalar, type YAMLMap } from 'yaml';
import * as z from 'zod/mini';
import { didYouMean, nearest } from '../nearest.ts';
import { quoted } from '../source-text.ts';
import { wrongValue } from './messages.ts';
import type { Entry, YamlSource } from './yaml.ts';

type Schema = z.core.$ZodType;
export type Path = readonly string[];

const SECRET_KEY = /key$|secret|token$|password|authorization/i;

/** `max-repairs`, `MaxRepairs` and `max_repairs` are one word. */
export function folded(word: string): string {
  return word.toLowerCase().replace(/[ _-]/g, '');
}

/** Reads YAML as the schema means it, and remembers the line of each setting. */
export class ConfigReader {
  readonly #source: YamlSource;
  readonly #lines = new Map<string, number>();

  constructor(source: YamlSource) {
    this.#source = source;
  }

  /** The line of a setting, or else of the nearest one around it. */
  lineOf(path: Path): number {
    return path.length === 0 ? 1 : (this.#lines.get(path.join('\n')) ?? this.lineOf(path.slice(0, -1)));
  }

  read(given: unknown, schema: Schema, path: Path): unknown {
    const node = this.#source.follow(given);
    const isEmpty = node === null || (isScalar(node) && node.value === null);
    if (schema instanceof z.ZodMiniOptional) {
      return isEmpty ? undefined : this.read(node, schema.def.innerType, path);
    }
    if (schema instanceof z.ZodMiniRecord && isMap(node)) {
      return this.#readMap(node, path, ({ key }) => [key, schema.def.valueType]);
    }
    if (schema instanceof z.ZodMiniObject && isMap(node)) {
      const value = this.#readMap(node, path, (entry) => this.#settingOf(entry, schema.shape, path));
      return this.#checked(value, node, schema, path);
    }
    if (schema instanceof z.ZodMiniArray && isSeq(node)) {
      const items = node.items.map((item, index) => {
        const itemPath = [...path, String(index)];
        this.#lines.set(itemPath.join('\n'), this.#source.lineOf(item));
        const isBlank = isScalar(item) && item.type === 'PLAIN' && item.source === '';
        return this.read(isBlank ? null : item, schema.def.element, itemPath);
      });
      return this.#checked(items, node, schema, path);
    }
    if (schema instanceof z.ZodMiniObject && isEmpty) return this.#checked({}, node, schema, path);
    return this.#checked(isScalar(node) ? scalarFor(schema, node) : undefined, node, schema, path);
  }

  #checked(value: unknown, node: unknown, schema: Schema, path: Path): unknown {
    if (z.safeParse(schema, value).success) return value;
    throw this.#source.refusal(
      this.lineOf(path),
      ...wrongValue(path, schema, isScalar(node) ? node.source : undefined),
    );
  }

  #readMap(map: YAMLMap, path: Path, settingOf: (entry: Entry) => [string, Schema]): object {
    const seen = new Map<string, number>();
    const settings = this.#source.entriesOf(map).map((entry) => {
      const [key, schema] = settingOf(entry);
      const first = seen.get(key.toLowerCase());
      if (first !== undefined) {
        const cause = `duplicate key ${quoted(entry.key)}; the first is on line ${first}.`;
        throw this.#source.refusal(entry.line, cause, 'merge the two, or remove one');
      }
      if (key === '__proto__')
        throw this.#source.refusal(entry.line, '`__proto__` cannot be a name.', 'rename it');
      seen.set(key.toLowerCase(), entry.line);
      this.#lines.set([...path, key].join('\n'), entry.line);
      return [key, this.read(entry.value, schema, [...path, key])];
    });
    return Object.fromEntries(settings.filter(([, value]) => value !== undefined));
  }

  #settingOf({ key, line }: Entry, shape: Record<string, Schema>, path: Path): [string, Schema] {
    const setting = Object.entries(shape).find(([name]) => folded(name) === folded(key));
    if (setting) return setting;
    const names = Object.keys(shape);
    const near = nearest(key, names);
    const unknown = `unknown key ${quoted(key)}${path.length > 0 ? ` in ${quoted(path.join('.'))}` : ''}.`;
    if (SECRET_KEY.test(key) && near !== 'tokens') {
      throw this.#source.refusal(
        line,
        `${unknown} Keys come from the environment, never from this file.`,
        'remove it, export the key, and name its variable in the provider, as in `key_env: MY_API_KEY`',
      );
    }
    const cause = `${unknown}${didYouMean(near)} Valid keys here: ${names.join(', ')}.`;
    throw this.#source.refusal(
      line,
      cause,
      near ? `rename it to \`${near}\`, or remove it` : 'remove it, or check its indent',
    );
  }
}

/** Where text is wanted, `[sleep, 1.0]` and `[true]` are the words as typed. */
function scalarFor(schema: Schema, { value, source = '' }: Scalar): unknown {
  if (schema instanceof z.ZodMiniString) return source;
  if (schema instanceof z.ZodMiniEnum)
    return schema.options.find((option) => folded(String(option)) === folded(source));
  return typeof value === 'string' && /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
}
