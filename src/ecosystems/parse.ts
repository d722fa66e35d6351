import { parse } from 'smol-toml';
import type * as z from 'zod/mini';

export type SettingsTable = Record<string, unknown>;

/** The value, or `undefined` if the text is not JSON of this shape. */
export function parseJson<T>(text: string | undefined, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text?.trim() ?? ''));
  } catch {
    return undefined;
  }
}

/** A broken file keeps what can be read of it, so that the tools that it sets up still run, and say what is wrong. */
export function parseToml(text = ''): SettingsTable {
  const whole = tryToml(text);
  if (whole) return whole;
  const readable = text.split(/^(?=\[)/m).reduce((kept, section) => {
    const [title = ''] = section.split('\n', 1);
    return [section, title].map((part) => `${kept}${part}\n`).find(tryToml) ?? kept;
  }, '');
  return tryToml(readable) ?? {};
}

function tryToml(text: string): SettingsTable | undefined {
  try {
    return parse(text.trimStart());
  } catch {
    return undefined;
  }
}

export function isTable(value: unknown): value is SettingsTable {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function valueAt(table: unknown, path: readonly string[]): unknown {
  return path.reduce((value, key) => (isTable(value) ? value[key] : undefined), table);
}

export function tableAt(table: unknown, path: readonly string[]): SettingsTable {
  const value = valueAt(table, path);
  return isTable(value) ? value : {};
}

/** The items of a list, or of a text that is one. */
export function toList(value: unknown): string[] {
  return Array.isArray(value) ? value.map(String) : (String(value ?? '').match(/[^\s,]+/g) ?? []);
}

/** The word after the first flag that matches. */
export function findOption(args: readonly string[], flag: RegExp): string | undefined {
  return args.find((_, at) => flag.test(args[at - 1] ?? ''));
}

/** A pattern for a whole word that is any of these. */
export function oneOf(patterns: readonly string[]): RegExp {
  return new RegExp(`^(?:${patterns.join('|')})$`);
}

/** `switches` stand alone; `options` take a value. */
export function withoutFlags(args: readonly string[], switches: RegExp, options: RegExp): string[] {
  return args.filter((arg, index) => {
    const [flag = ''] = arg.split('=');
    const previous = args[index - 1];
    const isValue = previous?.startsWith('-') && !previous.includes('=') && options.test(previous);
    return !switches.test(flag) && !(flag && options.test(flag)) && !isValue;
  });
}
