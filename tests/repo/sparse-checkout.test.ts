import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { project, verdicts } from '../support/project.ts';

const member = (name, body) => ({
  [`${name}/package.json`]: JSON.stringify({ name, scripts: { test: 'node --test' } }),
  [`${name}/value.js`]: `module.exports = 1; // ${name}\n`,
  [`${name}/value.test.js`]: `require('node:test')('${name}', () => { ${body} });\n`,
});
const FILES = {
  ...member('near', "require('node:assert').equal(require('./value.js'), 1);"),
  ...member('far', "throw new Error('not checked out');"),
};

test.each([
  ['cone', ['near']],
  ['a sparse index', ['--sparse-index', 'near']],
  ['patterns', ['--no-cone', '/*', '!/far/']],
])('a partial clone whose remote is gone is repaired, with %s', async (_, sparse) => {
  const origin = project(FILES);
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const repo = project({}, { repository: false });
  repo.git('clone', '--quiet', '--filter=blob:none', '--sparse', `file://${origin.root}`, '.');
  repo.git('sparse-checkout', 'set', ...sparse);
  rmSync(origin.root, { recursive: true });
  repo.agent('test ! -e far && git status --short && echo "module.exports = 2 - 1;" > near/value.js');
  repo.write({ 'near/value.js': 'module.exports = 2;\n', 'notes/new.txt': 'outside the cone' });

  const { code, output } = await repo.run('verify --yes');
  expect(code, output).toBe(0);
  expect(repo.read('near/value.js')).toBe('module.exports = 2 - 1;\n');
  expect(repo.has('far')).toBe(false);
});

test('the checks that are detected follow the patterns', async () => {
  const repo = project(FILES);
  const gates = async () => Object.keys(verdicts(await repo.run('check --json'))).sort();
  repo.git('sparse-checkout', 'set', 'near');
  expect(await gates()).toEqual(['node_test@near']);
  repo.git('sparse-checkout', 'add', 'far');
  expect(await gates()).toEqual(['node_test@far', 'node_test@near']);
});
