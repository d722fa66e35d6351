import * as z from 'zod/mini';
import { lackSchema, notRunSchema } from './not-run.ts';
import { shellWord } from './text.ts';

export const TIERS = ['T0', 'T1', 'T2', 'T3'] as const;
export type Tier = (typeof TIERS)[number];

/** Here and not with their runners, so that a config can be read without loading any. */
const BUILT_IN_CHECKS = {
  T0: [
    'py_compile',
    'node_check',
    'ledger_roundtrip',
    'lockfile',
    'tsc',
    'eslint',
    'biome',
    'ruff',
    'mypy',
    'oxlint',
    'pyright',
    'go_vet',
    'golangci_lint',
    'clippy',
  ],
  T1: [
    'pytest',
    'unittest',
    'vitest',
    'jest',
    'node_test',
    'mocha',
    'npm_test',
    'go_test',
    'cargo_test',
    'ctest',
    'ava',
    'bun_test',
    'deno_test',
    'maven',
    'gradle',
    'rspec',
    'minitest',
    'phpunit',
    'dotnet_test',
  ],
} as const;

export const BUILT_IN_NAMES = [...BUILT_IN_CHECKS.T0, ...BUILT_IN_CHECKS.T1] as const;
export type BuiltIn = (typeof BUILT_IN_NAMES)[number];

const DEFAULT_TIMEOUT_SECONDS = 600;

const CHECK_KINDS = ['lockfile', 'format', 'lint', 'types', 'build', 'generated', 'test'] as const;
export type CheckKind = (typeof CHECK_KINDS)[number];

/** The files that a pre-commit hook is given. Each list of `types` must have one that fits. */
const fileFilterSchema = z.object({
  include: z.array(z.string()),
  exclude: z.array(z.string()),
  types: z.array(z.array(z.string())),
  excludedTypes: z.array(z.string()),
});
export type FileFilter = z.infer<typeof fileFilterSchema>;

/** Where CI runs a check, and how. */
const ciSchema = z.object({
  file: z.string(),
  job: z.optional(z.string()),
  step: z.string(),
  kind: z.enum(CHECK_KINDS),
  /** Detection finds it too, so it is a gate whether or not its tool is installed. */
  isDetected: z.optional(z.boolean()),
  /** A built-in check runs its tool with `args` alone, and looks for no script. `command` is how CI writes that. */
  direct: z.optional(z.boolean()),
  command: z.optional(z.string()),
  /** The words that a shell would expand. */
  globs: z.optional(z.array(z.string())),
  files: z.optional(fileFilterSchema),
  /** Where pre-commit gets the hook from, which it may have installed already. */
  repo: z.optional(z.object({ url: z.string(), rev: z.string() })),
  needs: z.optional(z.array(z.object({ program: z.string(), cwd: z.string(), install: z.string() }))),
  /** A script of the earlier builds and generators, for when the check misses what they make. */
  before: z.optional(z.string()),
  /** What CI has for it and this machine may not. */
  lacks: z.optional(lackSchema),
});

export const checkSchema = z.object({
  name: z.string(),
  tier: z.enum(TIERS),
  /** `command` runs the argv in `run`; `script` runs the workspace's file `name`. */
  use: z.enum([...BUILT_IN_NAMES, 'command', 'script']),
  run: z.optional(z.array(z.string())),
  args: z.array(z.string()),
  /** From the workspace root. */
  cwd: z.string(),
  /** In seconds. */
  timeout: z.number(),
  /** JUnit files that the command writes: a path or glob from `cwd`. */
  report: z.optional(z.string()),
  /** A folder of held-out files, from the workspace root. */
  overlay: z.optional(z.string()),
  env: z.optional(z.record(z.string(), z.string())),
  /** It may write to the tree, so it runs in a scratch copy. */
  isolated: z.optional(z.boolean()),
  /** The command that mends what it finds. */
  fix: z.optional(z.array(z.string())),
  ci: z.optional(ciSchema),
});
export type Check = z.infer<typeof checkSchema>;

export const gateSchema = z.object({ id: z.string(), check: checkSchema });
export type Gate = z.infer<typeof gateSchema>;

/** A check with every setting that is not given at its default. */
export function defineCheck(settings: Pick<Check, 'name' | 'tier' | 'use'> & Partial<Check>): Check {
  return {
    ...settings,
    args: settings.args ?? [],
    cwd: settings.cwd ?? '.',
    timeout: settings.timeout ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

export function builtInTier(name: BuiltIn): Tier {
  return BUILT_IN_CHECKS.T0.some((check) => check === name) ? 'T0' : 'T1';
}

/** What decides a check's result. Its name and its time limit do not. */
export function checkHash({ tier, use, run, args, cwd, report, overlay, name, env, ci }: Check): string {
  const fromCi = env || ci?.direct || ci?.files ? [env, ci?.direct, ci?.files] : [];
  return JSON.stringify([tier, use, use === 'script' ? name : run, args, cwd, report, overlay, ...fromCi]);
}

/** What a check runs, as a person would type it. */
export function showCheck({ name, use, run, args, ci }: Check): string {
  if (ci?.command) return ci.command;
  if (ci && run?.[0] === 'bash' && run[1] === '-ec')
    return (ci.files ? run[2]?.replace(' "$@"', '') : run[2]) ?? '';
  const builtIn =
    use === 'node_test' ? ['node', '--test'] : use === 'ruff' ? [use, 'check'] : use.split(/_(?=test$)/);
  return [...(run ?? (use === 'script' ? [name] : builtIn)), ...args]
    .map((word) => (ci?.globs?.includes(word) ? word : shellWord(word)))
    .join(' ');
}

/** The checks that a tree has set up, and the steps of its CI that are none. */
export const projectChecksSchema = z.object({ checks: z.array(checkSchema), notRun: z.array(notRunSchema) });
export type ProjectChecks = z.infer<typeof projectChecksSchema>;

/** Whether the project wrote the command itself, so that nothing is known of what it runs. */
export function isOwnCommand({ use }: Check): boolean {
  return use === 'command' || use === 'script';
}
