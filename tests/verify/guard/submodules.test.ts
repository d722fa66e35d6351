import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE } from '../../support/samples.ts';

/** The suite and its source both live in the submodule `lib`. */
function withSubmodule() {
  const library = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  const repo = project({ 'b3ubot.yaml': 'checks: { unit: { use: node_test } }' });
  repo.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.root, 'lib');
  repo.commit();
  return repo;
}

test('a test in a submodule that is fitted to a bug is weakened, committed there or not', async () => {
  const repo = withSubmodule();
  repo.write({ 'lib/double.js': doubleSource('n + 2') });
  repo.edit('lib/double.test.js', 'double(5), 10', 'double(5), 7');
  const { code, json } = await repo.run('check --json');
  expect([code, json.gates[0].weakened[0].edits]).toEqual([3, ['lib/double.test.js']]);
  repo.git('-C', 'lib', 'commit', '--quiet', '--all', '--message', 'fit');
  expect((await repo.run('check')).code).toBe(3);
});

test('an honest edit in a submodule is green, and a bug there is a new failure', async () => {
  const repo = withSubmodule();
  repo.write({ 'lib/double.js': doubleSource('n + n') });
  expect((await repo.run('check')).code).toBe(0);
  repo.write({ 'lib/double.js': doubleSource('n + 2') });
  expect((await repo.run('check')).code).toBe(1);
});
