import type { Recognized } from '../ecosystem.ts';
import { withoutFlags } from '../parse.ts';

const REPORTING_SWITCHES =
  /^(?:--(?:coverage\S*|collect-?[cC]overage|experimental-test-coverage|ci|run|verbose|silent|(?:no-)?colors?|watch(?:All)?|cache|pretty|noEmit|logHeapUsage))$/;
const REPORTING_OPTIONS =
  /^(?:-R|--(?:(?:test-)?reporters?(?:-destination|-options?)?|outputFile\S*|output-file|format|(?:test-)?shard|cache-location|coverage(?:Directory|Reporters|Provider)))$/;
const NO_FLAG = /(?!)/;
const VALUED_COVERAGE = /^--coverage\.(?:reporter|provider|reportsDirectory|include|exclude)$/;

export function recognizeJavascript([program = '', ...given]: readonly string[]): Recognized | undefined {
  const args = withoutFlags(
    withoutFlags(given, NO_FLAG, VALUED_COVERAGE),
    REPORTING_SWITCHES,
    REPORTING_OPTIONS,
  );
  switch (program) {
    case 'tsc':
    case 'jest':
    case 'mocha':
    case 'ava':
      return { use: program, args };
    case 'bun':
      return args[0] === 'test' ? { use: 'bun_test', args: args.slice(1) } : undefined;
    case 'oxlint':
    case 'eslint':
      return { use: program, args: withoutFlags(args, NO_FLAG, /^-[fo]$/) };
    case 'biome':
      return /^(?:ci|check|lint|format)$/.test(args[0] ?? '')
        ? {
            use: program,
            args,
            fix: [program, ...args.with(0, args[0]?.replace('ci', 'check') ?? ''), '--write'],
          }
        : undefined;
    case 'vitest':
      return /^(?:bench|dev|watch|init|list)$/.test(args[0] ?? '')
        ? undefined
        : { use: program, args: args[0] === 'run' ? args.slice(1) : args };
    case 'node':
      return args[0]?.startsWith('-') && args.includes('--test')
        ? { use: 'node_test', args: args.filter((arg) => arg !== '--test') }
        : undefined;
    default:
      return undefined;
  }
}
