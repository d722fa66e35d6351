import type { Adapter } from '../adapter.ts';
import { ownsSuite, packagedRunner, requireSuite, runSuite } from './suite.ts';

export const jest: Adapter = packagedRunner('jest');

export const mocha: Adapter = packagedRunner('mocha');

export const vitest: Adapter = packagedRunner('vitest');

export const nodeTest: Adapter = {
  detect: (folder) => ownsSuite(folder, 'node_test') ?? false,
  program: () => 'node',
  install: () => 'install Node.js',
  preflight: (job) => requireSuite(job, 'node_test'),
  runsTestsAlone: true,
  run: (job) => runSuite(job, 'node_test', ({ shim }) => [shim, '--test']),
};
