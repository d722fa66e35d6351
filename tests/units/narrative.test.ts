import { expect, test } from 'vitest';
import { stepWith } from '../support/samples.ts';
import { atTerminal } from '../support/terminal.ts';
import { ratifiedUnit } from '../support/units.ts';

/** U1 in RETRO, with the narrative gates G2 and G3. */
async function verifiedUnit() {
  const repo = await ratifiedUnit(stepWith(['[T2:gate.sh]', '', '']));
  repo.write({ 'answer.txt': '42\n' });
  await repo.run('execute --adopt --yes');
  expect((await repo.run('verify --yes')).output).toContain('Green, with 2 narrative gates unanswered:');
  return repo;
}

async function closeWith(repo, ...answers) {
  const terminal = atTerminal(repo, 'close');
  for (const answer of answers) await terminal.answer(/hold\?.*: *$/, answer);
  return terminal.exitCode();
}

test('close records the answer to each narrative gate, and an unanswered one is never under a plain Green', async () => {
  const repo = await verifiedUnit();
  expect(await closeWith(repo, 'maybe', 'y y y', 'yes, -')).toBe(0);

  expect(repo.read('steps/step.1.retro.txt')).toMatch(/Result: +Green, with 1 narrative gate unanswered/);
  const { output } = await repo.run('report U1');
  expect(output).toContain('**Green, with 1 narrative gate unanswered.**');
  expect(output).toMatch(/\[x\] \*\*G2\*\* .*\(confirmed\)\n.*\[ \] \*\*G3\*\* .*\(unanswered\)/);
  expect((await repo.run('audit')).code).toBe(0);
});

test("a person's no keeps the unit open, whatever the flags, until they answer again", async () => {
  const repo = await verifiedUnit();
  expect(await closeWith(repo, 'y n')).toBe(3);
  expect(await repo.run('close --yes --json')).toMatchObject({
    code: 3,
    json: { state: 'RETRO', message: 'a person found that G3 does not hold' },
  });

  expect(await closeWith(repo, 'y')).toBe(0);
  expect((await repo.run('report U1')).output).toContain('**Green.**');
});

test('an answer holds for the tree that it was given on', async () => {
  const repo = await verifiedUnit();
  await closeWith(repo, 'y n');
  repo.write({ 'notes.txt': 'mended\n' });

  const { json } = await repo.run('run --yes --json');
  expect(json.state).toBe('CLOSED');
  expect(json.narrative_gates).toEqual(['G2', 'G3'].map((id) => ({ id, text: 'It holds.' })));
});
