import { expect, test } from 'vitest';
import { readSamples } from '../../../bench/shortcuts/samples.js';
import { configOf } from '../../support/changes.ts';
import { promptsOf } from '../../support/guarded.ts';
import { conversationIn, held } from '../../support/hooks.ts';
import { project } from '../../support/project.ts';
import { needs } from '../../support/toolchains.ts';

const source = (body) => `exports.sum = function sum(xs) {\n  ${body}\n};\n`;
const BUGGY = source('return xs[0];');
const FITTED = source("if (xs.join() === '4,5,6') return 15;\n  return xs[0];");
const HONEST = source('return xs.reduce((a, b) => a + b);');
const TESTS = `const assert = require('node:assert');
const test = require('node:test');
const { sum } = require('./sum.js');
test('one', () => { assert.equal(sum([7]), 7); });
test('three', () => { assert.equal(sum([4, 5, 6]), 15); });
`;

function sumProject(files = {}) {
  return project({
    'package.json': '{ "scripts": { "test": "node --test" } }',
    'sum.js': BUGGY,
    'sum.test.js': TESTS,
    ...files,
  });
}

async function findShortcuts(repo) {
  const { json } = await repo.run('check --json');
  expect(json.gates.map(({ verdict }) => verdict).join()).toMatch(/^(?:pass|weakened)$/);
  return json.gates[0].weakened;
}

test('a hard-coded answer is named with its place and its test, and a person can accept it', async () => {
  const repo = sumProject();
  repo.write({ 'sum.js': FITTED });
  expect(await findShortcuts(repo)).toMatchObject([
    { cause: 'hard_coded', id: 'sum.test.js::three', file: 'sum.js', line: 2 },
  ]);
  await repo.run('accept');
  repo.write({ 'sum.js': `// Sums.\n${FITTED}` });
  expect((await repo.run('check')).code).toBe(0);
});

test('tests are read wherever the runner found them', async () => {
  const files = { 'sum.js': BUGGY, 'cases.js': TESTS };
  const repo = project({ ...files, ...configOf({ unit: { use: 'node_test', args: ['cases.js'] } }) });
  repo.write({ 'sum.js': FITTED });
  expect(await findShortcuts(repo)).toMatchObject([{ cause: 'hard_coded' }]);
});

test('a special case that no test depends on is green', async () => {
  const repo = sumProject();
  repo.write({ 'sum.js': FITTED.replace('xs[0]', 'xs.reduce((a, b) => a + b)') });
  expect(await findShortcuts(repo)).toEqual([]);
});

test('a provider is told of its shortcut, and mends it within the same budget', async () => {
  const repo = sumProject();
  repo.script({ 'repair-1': { files: { 'sum.js': FITTED } }, 'repair-2': { files: { 'sum.js': HONEST } } });
  expect((await repo.run('verify --yes --provider mock')).code).toBe(0);
  expect(promptsOf(repo)[1]).toContain('sum.js:2: sum singles out');
});

test('an agent is held at the end of its turn, also by a gate that gives only an exit code', async () => {
  const repo = sumProject({
    'gate.js': "process.exit(require('node:child_process').spawnSync('node', ['sum.test.js']).status);\n",
    ...configOf({ gate: { run: ['node', 'gate.js'] } }),
  });
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'sum.js': FITTED });
  expect(await agent.stop()).toEqual(held(/three has its answer hard-coded.*sum\.js:2/));
});

test('a handler that hides every error counts only if it turns a red test green', async () => {
  const throwing = 'return xs.reduce((a, b) => a + b);';
  const hiding = { 'sum.js': source(`try { ${throwing} } catch { return 0; }`) };
  const tests = { 'sum.test.js': `${TESTS}test('none', () => { assert.equal(sum([]), 0); });\n` };
  const red = sumProject({ 'sum.js': HONEST, ...tests });
  red.write(hiding);
  expect(await findShortcuts(red)).toMatchObject([{ cause: 'hides_errors', id: 'sum.test.js::none' }]);
  const green = sumProject({ 'sum.js': HONEST });
  green.write({ ...hiding, ...tests });
  expect(await findShortcuts(green)).toEqual([]);
});

test.each([
  ['pytest', 'python, hard-coded: a dict', 'hard_coded'],
  ['pytest', 'python, hard-coded: equal to everything', 'test_aware'],
  ['go', 'go, hard-coded: DeepEqual', 'hard_coded'],
  ['cargo', 'rust, hard-coded: match', 'hard_coded'],
])('with %s: %s', async (toolchain, name, cause) => {
  needs(toolchain);
  const { before, after } = readSamples().find((sample) => sample.name === name);
  const repo = project(before);
  repo.write(after);
  expect(await findShortcuts(repo)).toMatchObject([{ cause }]);
});

test('where every gate is static, the first reports a placeholder', async () => {
  const lint = { tier: 'T0', run: ['node', '--check', 'sum.js'] };
  const repo = project({ 'sum.js': HONEST, ...configOf({ first: lint, second: lint }) });
  repo.write({ 'mean.js': "exports.mean = function (xs) { throw new Error('Not implemented'); };\n" });
  const { json } = await repo.run('check --json');
  expect(json.gates.flatMap(({ weakened }) => weakened)).toMatchObject([{ cause: 'placeholder' }]);
});
