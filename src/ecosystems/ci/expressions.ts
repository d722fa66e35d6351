import { data, Evaluator, Lexer, Parser } from '@actions/expressions';
import { errorMessage } from '../../core/errors.ts';
import type { SettingsTable } from '../parse.ts';
import { isTable } from '../parse.ts';
import { SECRET, UNKNOWN } from './command.ts';

/** An expression needs something that is known only while CI runs. */
export class Unresolved extends Error {}

/** A context of which only some keys are known. To ask for any other is an error, where GitHub would give null. */
class PartialContext extends data.Dictionary {
  readonly #missing: (key: string) => data.ExpressionData;

  constructor(known: SettingsTable, missing: (key: string) => data.ExpressionData) {
    super(...Object.entries(known).map(([key, value]) => ({ key, value: toData(value) })));
    this.#missing = missing;
  }

  override get(key: string): data.ExpressionData {
    const value = super.get(key) ?? this.#missing(key);
    if (value instanceof data.StringData && value.value.includes(UNKNOWN))
      throw new Unresolved(value.value.includes(SECRET) ? 'secrets' : key);
    return value;
  }
}

export function partial(name: string, known: SettingsTable = {}): unknown {
  return new PartialContext(known, () => {
    throw new Unresolved(name);
  });
}

/** A context whose missing keys are null, and whose unknown values are still unresolved. */
export function complete(known: SettingsTable): unknown {
  return new PartialContext(known, () => new data.Null());
}

/** A context that has a value for any key. */
export function computed(valueFor: (key: string) => unknown): unknown {
  return new PartialContext({}, (key) => toData(valueFor(key)));
}

function toData(value: unknown): data.ExpressionData {
  if (value instanceof data.Dictionary) return value;
  if (isTable(value))
    return new data.Dictionary(
      ...Object.entries(value).map(([key, inner]) => ({ key, value: toData(inner) })),
    );
  return JSON.parse(JSON.stringify(value ?? null), data.reviver);
}

function constant(
  name: string,
  value: boolean | undefined,
): [string, { name: string; minArgs: number; maxArgs: number; call(): data.ExpressionData }] {
  function call(): data.ExpressionData {
    if (value === undefined) throw new Unresolved(name);
    return new data.BooleanData(value);
  }
  return [name, { name, minArgs: 0, maxArgs: 255, call }];
}

/** Every earlier step is taken to have passed. */
const FUNCTIONS = new Map([
  constant('success', true),
  constant('always', true),
  constant('failure', false),
  constant('cancelled', false),
  constant('hashfiles', undefined),
]);
/** Such a test keeps a job off forks, and the change is meant for the project itself. */
const OWN_REPOSITORY = /github\.repository(?:_owner)?\s*([=!])=\s*'[^']*'/g;

/** The library's lexer unescapes only the first quote of a string, so the quotes go past it as this. */
const QUOTE = '\uE002';

export function evaluate(expression: string, contexts: SettingsTable): unknown {
  const text = expression
    .replace(OWN_REPOSITORY, (_, sign) => String(sign === '='))
    .replace(/'((?:[^']|'')*)'/g, (_, inner: string) => `'${inner.replaceAll("''", QUOTE)}'`);
  try {
    const tree = new Parser(new Lexer(text).lex().tokens, Object.keys(contexts), [
      ...FUNCTIONS.values(),
    ]).parse();
    const value = new Evaluator(
      tree,
      new PartialContext(contexts, () => new data.Null()),
      FUNCTIONS,
    ).evaluate();
    return JSON.parse(JSON.stringify(value, data.replacer).replaceAll(QUOTE, "'"));
  } catch (error) {
    throw error instanceof Unresolved ? error : new Unresolved(errorMessage(error));
  }
}
