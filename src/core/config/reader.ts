import { isMap, isScalar, isSeq, type Scalar } from 'yaml';
import { quoted } from '../source-text.ts';
import { type Setting, type Shape, unknownKey, wrongValue } from './messages.ts';
import { conflictsIn } from './rules.ts';
import { type Config, configJsonSchema, configSchema } from './schema.ts';
import type { YamlSource } from './yaml.ts';

/** `max-repairs`, `MaxRepairs` and `max_repairs` are one word. */
export function folded(word: string): string {
  return word.toLowerCase().replace(/[ _-]/g, '');
}

/** Spells each key and value as the schema does, lets zod check them, and names the line of the first flaw. */
export function toConfig(source: YamlSource): Config {
  const root: Setting = { path: [], line: 1, shape: configJsonSchema() as Shape };
  const settings = new Map<string, Setting>();

  /** The setting at a path, or else the nearest one around it. */
  function settingAt(path: readonly PropertyKey[]): Setting {
    return settings.get(path.join('\n')) ?? settingAt(path.slice(0, -1));
  }

  function normalize(node: unknown, setting: Setting): unknown {
    const { path, shape } = setting;
    settings.set(path.join('\n'), { ...setting, typed: isScalar(node) ? node.source : undefined });
    if (shape.properties && isEmpty(node)) return {};
    if (isScalar(node)) return scalarFor(shape, node);
    const { items } = shape;
    if (isSeq(node) && items) {
      return node.items.map((item, index) => {
        const isBlank = isScalar(item) && item.type === 'PLAIN' && item.source === '';
        const place = { path: [...path, String(index)], line: source.lineOf(item) };
        return normalize(isBlank ? null : source.follow(item), { ...place, shape: items });
      });
    }
    if (!isMap(node) || shape.type !== 'object') return null;

    const seen = new Map<string, number>();
    const names = Object.keys(shape.properties ?? {});
    const entries = source.entriesOf(node).flatMap(({ key: typed, line, value }) => {
      const name = names.find((each) => folded(each) === folded(typed));
      const [key, inner] = name ? [name, shape.properties?.[name]] : [typed, shape.additionalProperties];
      if (!inner) throw source.refusal(line, ...unknownKey(path, typed, names));
      const first = seen.get(key.toLowerCase());
      if (first !== undefined) {
        const cause = `duplicate key ${quoted(typed)}; the first is on line ${first}.`;
        throw source.refusal(line, cause, 'merge the two, or remove one');
      }
      if (key === '__proto__') throw source.refusal(line, '`__proto__` cannot be a name.', 'rename it');
      seen.set(key.toLowerCase(), line);
      const given = source.follow(value);
      return name && isEmpty(given)
        ? []
        : [[key, normalize(given, { path: [...path, key], line, shape: inner })]];
    });
    return Object.fromEntries(entries);
  }

  const { data, error } = configSchema.safeParse(normalize(source.root, root));
  if (error) {
    const [first = root] = error.issues.map(({ path }) => settingAt(path)).sort((a, b) => a.line - b.line);
    throw source.refusal(first.line, ...wrongValue(first));
  }
  const [conflict] = conflictsIn(data);
  if (conflict) throw source.refusal(settingAt(conflict.path).line, conflict.cause, conflict.next);
  return data;
}

function isEmpty(node: unknown): boolean {
  return node === null || (isScalar(node) && node.value === null);
}

/** Where text is wanted, `[sleep, 1.0]` and `[true]` are the words as typed. */
function scalarFor(shape: Shape, { value, source = '' }: Scalar): unknown {
  if (shape.enum) return shape.enum.find((option) => folded(option) === folded(source)) ?? null;
  if (shape.type === 'string') return source;
  return typeof value === 'string' && /^\d+(?:\.\d+)?$/.test(value) ? Number(value) : value;
}
