import { stringify } from 'yaml';
import type { Check } from './check.ts';
import { DEFAULT_MAX_REPAIRS } from './config.ts';

export interface Starter {
  /** Where an editor finds the JSON Schema, from the config's folder. */
  schema: string;
  checks: readonly Check[];
  /** The settings of a check, to show where none was detected. */
  example: object;
  /** Withheld variables that the project's files mention. */
  variables: readonly string[];
  /** One that could be used here. */
  provider?: string;
}

/** A first config. It judges as detection did, and whatever takes a person's decision is a comment. */
export function starterConfig({ schema, checks, example, variables, provider = 'claude' }: Starter): string {
  const sections = [
    [`# yaml-language-server: $schema=${schema}`, '# `b3ubot doctor` says what this would run.'],
    [
      '# The gates. Each has `use:` (a built-in check) or `run:` (any command), and may have',
      '# `args:`, `cwd:` and `timeout:` (in seconds).',
      ...(checks.length > 0
        ? ['checks:', ...checks.map(checkLine)]
        : ['# checks:', `#   test: ${inline(example)}`]),
    ],
    variables.length > 0
      ? [
          "# Checks get few of your shell's variables. The project mentions these, which are withheld.",
          '# Keep those that its tests need.',
          `# env: ${inline(variables)}`,
        ]
      : [
          "# Checks get few of your shell's variables. Name any others that they need.",
          '# env: [DATABASE_URL]',
        ],
    [
      '# Who repairs a red gate. With no provider, no model is ever called.',
      `# provider: ${provider}`,
      `# max_repairs: ${DEFAULT_MAX_REPAIRS}`,
    ],
  ];
  return `${sections.map((lines) => lines.join('\n')).join('\n\n')}\n`;
}

function checkLine({ name, use, cwd, args }: Check): string {
  const settings = { use, ...(cwd !== '.' && { cwd }), ...(args.length > 0 && { args }) };
  // A folder's name may hold what a check's may not.
  return `  ${inline(name.replace(/[[\]`"'\s\p{C}]/gu, '_'))}: ${inline(settings)}`;
}

function inline(value: unknown): string {
  const text = stringify(value, { collectionStyle: 'flow', lineWidth: 0, blockQuote: false }).trimEnd();
  return text.replace(/(?<=^|: )\[ (.*) \](?= \}$|, report: |$)/, '[$1]');
}
