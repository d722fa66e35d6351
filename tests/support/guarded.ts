import { configOf } from './changes.ts';
import { project } from './project.ts';
import { DOUBLER } from './samples.ts';

/** The DOUBLER project with its runner as the gate `unit`, started without npm, which is slow. */
export function doubler(files = {}, config = {}) {
  const checks = { unit: { use: 'node_test' }, ...config.checks };
  return project({
    ...DOUBLER,
    'package.json': '{ "type": "module" }',
    ...configOf(checks, { ...config, checks }),
    ...files,
  });
}

export const FIVE = 'double.test.js::doubles five';
export const TEST_OF_FIVE = /test\('doubles five'.*\n/;

/** The DOUBLER's test file with one thing replaced. */
export function testsWith(find, replace) {
  return { 'double.test.js': DOUBLER['double.test.js'].replace(find, replace) };
}

/** All that was sent in each provider call. */
export function promptsOf(p) {
  return p.calls().map((call) => call.context.join('\n'));
}
