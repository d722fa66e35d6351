import { expect, test } from 'vitest';
import { project } from '../support/project.ts';
import { BUGGY_DOUBLE_PROJECT, doubleSource, FIXED_DOUBLE, stepWith } from '../support/samples.ts';

async function closedUnit() {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...stepWith(['[T1:node_test]']) });
  repo.script({ execute: { files: FIXED_DOUBLE } });
  expect((await repo.run('run U1 --yes --provider mock')).code).toBe(0);
  repo.commit();
  return repo;
}

test('the diff is committed once, marked as generated, and still shown in the report', async () => {
  const repo = await closedUnit();

  expect(repo.git('grep', '-lF', 'n * 2', '--', 'steps').trim()).toBe('steps/step.1.diff');
  expect(repo.git('check-attr', 'linguist-generated', 'steps/step.1.evidence.jsonl')).toContain(': set');
  expect((await repo.run('report U1')).output).toMatch(
    /\*\*Green\.\*\*[\s\S]*\+export const double = .*n \* 2/,
  );

  repo.edit('steps/step.1.diff', 'n * 2', 'forged');
  expect((await repo.run('report U1')).output).not.toContain('forged');
});

test('after review comments the report says that the tree has changed, until the unit is verified again', async () => {
  const repo = await closedUnit();
  repo.write({ 'double.js': doubleSource('2 * n') });
  repo.commit();

  expect((await repo.run('report U1')).output).toMatch(
    /^## .*\n\n\*\*Not verified\.\*\* The tree has changed since it was verified: double/,
  );
  expect((await repo.run('verify U1 --yes --json')).json.next).toBe(
    'b3ubot close --reverify U1 && b3ubot run U1',
  );
  expect((await repo.run('close --reverify U1')).code).toBe(0);
  expect((await repo.run('run U1 --yes --json')).json).toMatchObject({ outcome: 'green', state: 'CLOSED' });

  expect((await repo.run('report U1')).output).toMatch(/\*\*Green\.\*\*[\s\S]*2 \* n/);
  expect((await repo.run('audit')).code).toBe(0);
});

test('status and next name the same step', async () => {
  const repo = project({ ...BUGGY_DOUBLE_PROJECT });
  async function both() {
    const answers = await Promise.all(['status', 'next'].map((command) => repo.run(`${command} --json`)));
    return answers
      .map(({ json: { next } }) => /^(?!nothing).*?b3ubot (\w+)/.exec(next ?? '')?.[1] ?? 'nothing')
      .join(' ');
  }
  expect(await both()).toBe('nothing nothing');
  repo.write({ 'double.js': doubleSource('n + 3') });
  expect(await both()).toBe('check check');
  await repo.run('check');
  expect(await both()).toBe('check check');
  repo.write(FIXED_DOUBLE);
  await repo.run('check');
  expect(await both()).toBe('nothing nothing');

  repo.write({ ...BUGGY_DOUBLE_PROJECT, ...stepWith(['[T1:node_test]']) });
  for (const command of ['ratify', 'execute --adopt', 'verify', 'close']) {
    const [verb] = command.split(' ');
    expect(await both()).toBe(`${verb} ${verb}`);
    if (verb === 'execute') repo.write(FIXED_DOUBLE);
    expect((await repo.run(`${command}${verb === 'close' ? '' : ' --yes'}`)).code).toBe(0);
  }
  expect(await both()).toBe('nothing nothing');
});
