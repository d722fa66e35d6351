import { BUILT_IN_NAMES } from '../check.ts';
import { maskFor } from '../secrets/mask.ts';
import { quoted } from '../source-text.ts';
import { didYouMean, nearest } from '../text.ts';

type Explanation = [cause: string, next: string];

/** The parts of JSON Schema that the config uses. */
export interface Shape {
  type?: string;
  enum?: string[];
  items?: Shape;
  properties?: Record<string, Shape>;
  additionalProperties?: Shape | false;
}

export interface Setting {
  path: readonly string[];
  line: number;
  shape: Shape;
  /** The value as it was typed, if it is a scalar. */
  typed?: string;
}

const SECRET_KEY = /key$|secret|token$|password|authorization/i;
const COMMAND = 'a list of words, with the program first';
const VARIABLES = 'a list of variable names';

/** What a setting takes, and a value that shows it. */
const EXPECTED = new Map<string, [what: string, example: string]>(
  Object.entries({
    checks: ['a map of names to checks', '{ unit: { use: pytest } }'],
    providers: ['a map of names to providers', '{ fixer: { command: [my-agent, --edit] } }'],
    run: [COMMAND, '[make, test]'],
    command: [COMMAND, '[my-agent, --edit]'],
    setup: [COMMAND, '[npm, ci]'],
    acp: [COMMAND, '[gemini, --acp]'],
    repairer: ['a list of providers', '[cheap, strong]'],
    fallback: ['a list of providers', '[codex]'],
    max_wait: ['a number of seconds, above 0', '21600'],
    max_output_tokens: ['a whole number, above 0', '32000'],
    args: ['a list of words', '[-x]'],
    env: [VARIABLES, '[DATABASE_URL]'],
    allow: ['a list of programs', '[bazel]'],
    protect: ['a list of globs', '["fixtures/**"]'],
    flaky: ['a list of test ids', '["tests/test_mail.py::test_retry"]'],
    gates: ['a list of check names', '[lint, unit]'],
    hook: ['a map', '{ gates: [lint, unit] }'],
    budget: ['a map', '{ tokens: 200000, usd: 2 }'],
    usd_per_million: ['a map with both prices', '{ input: 3, output: 15 }'],
    timeout: ['a number of seconds, above 0 and at most 86400', '120'],
    max_repairs: ['a whole number, 0 or more', '2'],
    tokens: ['a whole number, 0 or more', '200000'],
    version: ['1', '1'],
  }),
);

export function unknownKey(path: readonly string[], key: string, names: string[]): Explanation {
  const near = nearest(key, names);
  const unknown = `unknown key ${quoted(key)}${path.length > 0 ? ` in ${quoted(path.join('.'))}` : ''}.`;
  if (SECRET_KEY.test(key) && near !== 'tokens') {
    return [
      `${unknown} Keys come from the environment, never from this file.`,
      'remove it, export the key, and name its variable in the provider, as in `key_env: MY_API_KEY`',
    ];
  }
  return [
    `${unknown}${didYouMean(near)} Valid keys here: ${names.join(', ')}.`,
    near ? `rename it to \`${near}\`, or remove it` : 'remove it, or check its indent',
  ];
}

/** Why the value of a setting does not fit its shape. */
export function wrongValue({ path, shape, typed }: Setting): Explanation {
  const [top, key = ''] = [path[0], path.at(-1)];
  const name = quoted(path.join('.'));
  if (top === undefined)
    return ['the config must be a map of `key: value` lines.', 'start with a line such as `checks:`'];
  if (typed !== undefined && maskFor([])(typed) !== typed) {
    return [`${name} holds what looks like an API key.`, 'remove it, and export the key in the environment'];
  }
  if (path.length === 2 && (top === 'checks' || top === 'providers')) {
    const isBuiltIn = BUILT_IN_NAMES.some((check) => check === typed);
    const command = `${top === 'checks' ? 'run' : 'command'}: ${listOf(typed) ?? '[program, argument]'}`;
    const example = `${key}: { ${isBuiltIn ? `use: ${typed}` : command} }`;
    return [`${name} must be a map of settings.`, `write ${quoted(example)}`];
  }
  if (shape.enum) {
    const options = shape.enum;
    const near = nearest(typed ?? '', options);
    return [
      `${name} must be one of ${options.join(', ')}.${didYouMean(near)}`,
      `write one, as in \`${key}: ${near ?? options[0]}\``,
    ];
  }
  if (shape.type === 'string') {
    return [
      `${name} must be text, and not empty.`,
      'write one value there, in quotes if it holds `: ` or a bracket',
    ];
  }
  const [what, example] = EXPECTED.get(key) ?? ['a number, 0 or more', '2.5'];
  const mended = shape.items && key !== 'env' ? listOf(typed) : undefined;
  return [
    `${name} must be ${what}, as in \`${key}: ${mended ?? example}\`.`,
    `write \`${key}:\` in that form`,
  ];
}

/** `make test` as `[make, test]`, when it is that simple. */
function listOf(typed: string | undefined): string | undefined {
  if (typed === undefined || !/^[\w ,./=-]{1,60}$/.test(typed)) return undefined;
  return `[${typed.split(/[ ,]+/).filter(Boolean).join(', ')}]`;
}
