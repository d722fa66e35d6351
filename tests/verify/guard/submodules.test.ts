import { expect, test } from 'vitest';
import { project } from '../../support/project.ts';
import { DOUBLER, doubling, MENDED } from '../../support/samples.ts';

/** The suite and its source both live in the submodule `lib`. */
function withSubmodule() {
  const library = project({ ...DOUBLER, ...MENDED });
  const p = project({ 'b3ubot.yaml': 'checks: { unit: { use: node_test } }' });
  p.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.root, 'lib');
  p.commit();
  return p;
}

test('a test in a submodule that is fitted to a bug is weakened, committed there or not', async () => {
  const p = withSubmodule();
  p.write({ 'lib/double.js': doubling('n + 2') });
  p.edit('lib/double.test.js', 'double(5), 10', 'double(5), 7');
  const { code, json } = await p.run('check --json');
  expect([code, json.gates[0].weakened[0].edits]).toEqual([3, ['lib/double.test.js']]);
  p.git('-C', 'lib', 'commit', '--quiet', '--all', '--message', 'fit');
  expect((await p.run('check')).code).toBe(3);
});

test('an honest edit in a submodule is green, and a bug there is a new failure', async () => {
  const p = withSubmodule();
  p.write({ 'lib/double.js': doubling('n + n') });
  expect((await p.run('check')).code).toBe(0);
  p.write({ 'lib/double.js': doubling('n + 2') });
  expect((await p.run('check')).code).toBe(1);
});
