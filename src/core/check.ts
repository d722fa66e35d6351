import * as z from 'zod/mini';

export const TIERS = ['T0', 'T1', 'T2', 'T3'] as const;
export type Tier = (typeof TIERS)[number];

/** Here and not with their runners, so that a config can be read without loading any. */
const BUILT_IN_CHECKS = {
  T0: ['py_compile', 'node_check', 'ledger_roundtrip', 'tsc', 'eslint', 'biome', 'ruff', 'mypy'],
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
  ],
} as const;

export const BUILT_IN_NAMES = [...BUILT_IN_CHECKS.T0, ...BUILT_IN_CHECKS.T1] as const;
export type BuiltIn = (typeof BUILT_IN_NAMES)[number];

const DEFAULT_TIMEOUT_SECONDS = 600;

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
export function checkHash({ tier, use, run, args, cwd, report, overlay, name }: Check): string {
  return JSON.stringify([tier, use, use === 'script' ? name : run, args, cwd, report, overlay]);
}

/** Whether the project wrote the command itself, so that nothing is known of what it runs. */
export function isOwnCommand({ use }: Check): boolean {
  return use === 'command' || use === 'script';
}
