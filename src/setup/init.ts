import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import type { Check } from '../core/check.ts';
import { CONFIG_FILE, DEFAULT_MAX_REPAIRS } from '../core/config/schema.ts';
import { UsageError } from '../core/errors.ts';
import { suggestCommand } from '../ecosystems/detect.ts';
import { isWithin, packagePath, readStats } from '../os/files.ts';
import { writeFile } from '../repo/own-files.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readConfig, refuseStrayConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { detectInTree } from '../verify/gates.ts';
import type { Mention } from '../verify/verdict/mentioned-variables.ts';
import { findVariables, surveyUsableProviders } from './doctor.ts';

export interface InitResult {
  file: string;
  checks: Check[];
  /** Withheld variables that the project's files name. */
  mentioned: Mention[];
  next: string;
}

/** Writes a first config from what is detected. */
export async function init(session: Session): Promise<InitResult> {
  const { workspace } = session;
  if (readStats(join(workspace.root, CONFIG_FILE))) {
    throw new UsageError(`${CONFIG_FILE} is here already, and is left as it is`, 'b3ubot doctor');
  }
  // This refuses a config under a name that is not read, which a new one would hide.
  const config = readConfig(workspace);
  refuseStrayConfig(workspace, session.cwd);
  const { tree } = await takeSnapshot(workspace);
  const checks = detectInTree(workspace, tree);
  const { mentioned } = findVariables(session, config, tree);
  const text = starterConfig({
    schema: schemaFrom(workspace.root),
    checks,
    example: suggestCommand(workspace.root),
    variables: mentioned.map(({ name }) => name),
    provider: surveyUsableProviders(session, config).find(({ usable }) => usable)?.name,
  });
  writeFile(workspace, CONFIG_FILE, text);
  const next = checks.length > 0 ? 'b3ubot doctor' : `name a check in ${CONFIG_FILE}, then: b3ubot doctor`;
  return { file: CONFIG_FILE, checks, mentioned, next };
}

/** A b3ubot that the project itself installs is at the same place in every clone. */
function schemaFrom(root: string): string {
  const path = packagePath('assets/b3ubot.schema.json');
  return isWithin(root, path) ? `./${relative(root, path)}` : path;
}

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
function starterConfig({ schema, checks, example, variables, provider = 'claude' }: Starter): string {
  const sections = [
    [`# yaml-language-server: $schema=${schema}`, '# `b3ubot doctor` says what this would run.'],
    [
      '# The gates. Each has `use:` (a built-in check) or `run:` (any command), and may have',
      '# `args:`, `cwd:` and `timeout:` (in seconds).',
      ...(checks.some(({ ci }) => ci)
        ? [
            '# They are read from CI on each run, unless they are named here.',
            '# checks:',
            `#   test: ${inline(example)}`,
          ]
        : checks.length > 0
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
