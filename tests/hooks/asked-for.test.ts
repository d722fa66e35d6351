import { expect, test } from 'vitest';
import { conversationIn, held, letGo } from '../support/hooks.ts';
import { project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE } from '../support/samples.ts';

const TRIPLES = "test('triples two', () => assert.equal(double(2) + 2, 7));\n";
const NOTES = { 'notes.txt': 'Something else.\n' };
const withConfig = (hook) => ({ 'b3ubot.yaml': JSON.stringify({ hook }) });

test("the person's new test is a target, and an old red test in the same file is not", async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...withConfig({ inherited: 'allow' }) });
  repo.edit('double.test.js', /$/, TRIPLES);
  const agent = conversationIn(repo);
  await agent.prompt('Make it pass.');
  repo.write(NOTES);
  const { reason } = await agent.stop();
  expect(reason).toContain('triples two');
  expect(reason).not.toContain('doubles five');

  const rows = repo.rows().length;
  const { systemMessage } = await agent.stop();
  expect(systemMessage).toMatch(/NOT VERIFIED.*stopped again with no edit/);
  expect(systemMessage).not.toContain('--inherited allow');
  expect(repo.rows()).toHaveLength(rows);
});

test.each([
  ['Why not mend "doubles five"?', {}, held(/doubles five/)],
  ['See to ./double.test.js.', {}, held(/doubles five/)],
  ['Document double.js.', {}, letGo(/failed as on the base/)],
  ['Document double.js.', { inherited: 'fix' }, held(/doubles five/)],
  ['Document double.js.', { inherited: 'allow' }, letGo(/green/)],
])('a committed red test, after %j with %j', async (message, hook, answer) => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...withConfig(hook) });
  const agent = conversationIn(repo);
  await agent.prompt(message);
  repo.write(NOTES);
  expect(await agent.stop()).toEqual(answer);
});

test('a turn that only adds a failing test is let go, and the next must keep it and make it pass', async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  const agent = conversationIn(repo);
  await agent.prompt('Write a test for triple.');
  repo.edit('double.test.js', '{ double }', '{ double, triple }');
  repo.edit('double.test.js', /$/, "test('triples two', () => assert.equal(triple(2), 6));\n");
  const tests = repo.read('double.test.js');
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED.*only added tests/));

  await agent.prompt('Go on.');
  const withTriple = (body) => ({
    'double.js': `${doubleSource('n * 2')}export const triple = (n) => ${body};\n`,
  });
  repo.write({ ...withTriple('n'), 'double.test.js': BUGGY_DOUBLE_PROJECT['double.test.js'] });
  expect(await agent.stop()).toEqual(held(/weakened.*triples two/s));
  repo.write({ ...withTriple('n * 3'), 'double.test.js': tests });
  expect(await agent.stop()).toEqual(letGo(/green/));
});

test('a turn that makes an old test fail is no test-first work', async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE });
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.edit('double.test.js', '10));\n', `11));\n${TRIPLES}`);
  expect(await agent.stop()).toEqual(held(/doubles five/));
});
