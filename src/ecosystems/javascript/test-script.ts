import { dependenciesOf, type Manifest } from './manifest.ts';
import { type Command, commandsOf, fansOut } from './scripts.ts';

export type Runner = 'jest' | 'vitest' | 'mocha' | 'node_test';

/** Where a project keeps its suite, the likeliest first. */
const TEST_SCRIPTS = ['test', 'test:unit', 'unit', 'tests'];
const OTHER_RUNNERS = ['ava', 'tape', 'tap', 'uvu', 'jasmine', 'qunit', 'karma', 'borp'];
const CACHING = ['turbo', 'nx', 'lerna'];

export function runnerOf({ tool, args }: Command): Runner | undefined {
  if (tool === 'node' || tool === 'tsx')
    return args[0]?.startsWith('-') && args.includes('--test') ? 'node_test' : undefined;
  if (args.some((arg) => /^--(?:version|clearCache|listTests|showConfig)$/.test(arg))) return undefined;
  if (tool === 'vitest' && args[0] === 'bench') return undefined;
  return tool === 'jest' || tool === 'vitest' || tool === 'mocha' ? tool : undefined;
}

/** The runners that a script starts, once for each time. */
export function runnersIn(manifest: Manifest, script: string): Runner[] {
  return commandsOf(manifest, script).flatMap((command) => runnerOf(command) ?? []);
}

/**
 * The runners that a script such as `sh test.sh` may start out of sight. Beside a runner of another kind,
 * they are as likely to be what the tests are about.
 */
export function hiddenRunners(manifest: Manifest): Runner[] {
  const declared = dependenciesOf(manifest);
  if (OTHER_RUNNERS.some((name) => declared.includes(name))) return [];
  const fanOuts = commandsOf(manifest, 'test').filter(fansOut);
  // A task runner answers from its cache for some packages, whose tests would seem to be gone.
  if (fanOuts.some(({ tool }) => CACHING.includes(tool))) return [];
  if (fanOuts.length > 0) return ['jest', 'vitest', 'mocha', 'node_test'];
  return (['jest', 'vitest', 'mocha'] as const).filter((runner) => declared.includes(runner));
}

export function endsWithRunner(manifest: Manifest, script: string): boolean {
  const last = commandsOf(manifest, script).at(-1);
  return last !== undefined && runnerOf(last) !== undefined;
}

export function scriptFor(manifest: Manifest, runner: Runner): string | undefined {
  return TEST_SCRIPTS.find((script) => runnersIn(manifest, script).includes(runner));
}

/** The one that `npm init` writes does not count. */
export function hasTestScript({ scripts }: Manifest): boolean {
  const script = scripts.test?.trim() ?? '';
  return script !== '' && !/^(?:echo\b[^&|;]*(?:(?:&&|;)\s*exit \d+)?|exit \d+|true|:)$/.test(script);
}

/** The script that is the project's suite, if it has one. */
export function suiteScript(manifest: Manifest): string | undefined {
  if (hasTestScript(manifest)) return 'test';
  return TEST_SCRIPTS.find((script) => runnersIn(manifest, script).length > 0);
}
