import { posix } from 'node:path';
import { isOwnCommand } from '../../core/check.ts';
import type { Ecosystem } from '../ecosystem.ts';
import { mergeJson } from '../merge.ts';
import { DENO_CONFIGS, denoTest, withoutReporting } from './deno-test.ts';

const SCRIPT = '{js,jsx,mjs,cjs,ts,tsx,mts,cts}';

export const deno: Ecosystem = {
  runners: { deno_test: denoTest },
  recognize: ([program, command, ...args]) =>
    program === 'deno' && command === 'test' && !args.includes('--no-run')
      ? { use: 'deno_test', args: withoutReporting(args) }
      : undefined,
  tools: [
    {
      role: 'tests',
      checks: ['deno_test'],
      tests: [`{*[._],}test.${SCRIPT}`, '*.snap'],
      code: [`*.${SCRIPT}`],
    },
  ],
  projects: {
    manifests: DENO_CONFIGS,
    seesNested: true,
    ciSteps: (_, __, checks) =>
      checks.some(({ use }) => use === 'deno_test') ? [{ uses: 'denoland/setup-deno@v2' }] : [],
  },
  toolchain: { variables: ['DENO_DIR'], networkVariables: ['JSR_URL'] },
  suggestCommand: ({ paths }) =>
    DENO_CONFIGS.some((name) => paths.includes(name)) ? { run: ['deno', 'test'] } : undefined,
  loadTestSide: async () => ({
    findMerger: (path, { check }) =>
      DENO_CONFIGS.includes(posix.basename(path)) && (check.use === 'deno_test' || isOwnCommand(check))
        ? { merge: mergeJson(['tasks', 'test', 'exclude']), definesPackage: true }
        : undefined,
  }),
};
