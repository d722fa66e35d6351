import { configOf } from './changes.ts';
import { project } from './project.ts';
import { BUGGY_DOUBLE_PROJECT } from './samples.ts';

/** The DOUBLER project with its runner as the gate `unit`, started without npm, which is slow. */
export function doubleProject(files = {}, config = {}) {
  const checks = { unit: { use: 'node_test' }, ...config.checks };
  return project({
    ...BUGGY_DOUBLE_PROJECT,
    'package.json': '{ "type": "module" }',
    ...configOf(checks, { ...config, checks }),
    ...files,
  });
}

export const DOUBLES_FIVE_ID = 'double.test.js::doubles five';
export const DOUBLES_FIVE_LINE = /test\('doubles five'.*\n/;

/** The DOUBLER's test file with one thing replaced. */
export function testsWith(find, replace) {
  return { 'double.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'].replace(find, replace) };
}

/** All that was sent in each provider call. */
export function promptsOf(repo) {
  return repo.calls().map((call) => call.context.join('\n'));
}
