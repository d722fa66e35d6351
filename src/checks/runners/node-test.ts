import type { Adapter } from '../adapter.ts';
import { ownsSuite, requireSuite, runSuite } from './javascript/suite.ts';

export const nodeTest: Adapter = {
  detect: (folder) => ownsSuite(folder, 'node_test') ?? false,
  program: () => 'node',
  install: () => 'install Node.js',
  preflight: (job) => requireSuite(job, 'node_test'),
  runsTestsAlone: true,
  run: (job) => runSuite(job, 'node_test', ({ shim }) => [shim, '--test']),
};
