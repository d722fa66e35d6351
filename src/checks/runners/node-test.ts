import type { Adapter } from '../adapter.ts';
import { ownsSuite, runSuite } from './javascript/suite.ts';

export const nodeTest: Adapter = {
  detect: (folder) => ownsSuite(folder, 'node_test') ?? false,
  program: () => 'node',
  install: () => 'install Node.js',
  runsTestsAlone: true,
  run: (job) => runSuite(job, 'node_test', ({ shim }) => [shim, '--test']),
};
