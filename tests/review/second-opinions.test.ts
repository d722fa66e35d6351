import { expect, test } from 'vitest';
import { review } from '../../src/review/review.ts';
import { loadReviewForWriting } from '../../src/units/review-stage.ts';
import { verify } from '../../src/units/verify.ts';
import { inProject } from '../support/in-process.ts';
import { PASS, REJECT, reviewed } from '../support/review.ts';

const verifying = (repo) => inProject(repo, (session) => verify(session, undefined));
const again = (repo) =>
  inProject(repo, async (session) => review(await loadReviewForWriting(session), { again: true }));

test('a reject stands against its tree, also after another has passed, until a person asks again', async () => {
  const repo = reviewed({ builder: null, reviewer: `if [ $CALL = 1 ]; then ${REJECT}; else ${PASS}; fi` });
  expect((await verifying(repo)).outcome).toBe('needs_person');
  expect(
    (await inProject(repo, async (session) => review(await loadReviewForWriting(session)))).outcome,
  ).toBe('needs_person');
  repo.write({ 'notes.txt': 'mended\n' });
  expect((await verifying(repo)).outcome).toBe('green');
  repo.git('clean', '--force', 'notes.txt');
  expect((await verifying(repo)).outcome).toBe('needs_person');
  expect(repo.counts().reviewer).toBe(2);
  expect((await again(repo)).outcome).toBe('green');
  expect((await verifying(repo)).outcome).toBe('green');
});

test.each([[['sh', '-c', 'cd lib && sh "the judge.sh"']], [['sh', 'outer.sh']]])(
  'a reviewer started by %j waits for a person once its script is edited',
  async (command) => {
    const files = { 'lib/the judge.sh': `${REJECT}\n`, 'outer.sh': '. lib/the\\ judge.sh\n' };
    const repo = reviewed({ builder: null, files, config: { providers: { reviewer: { command } } } });
    repo.write({ 'lib/the judge.sh': `${PASS}\n` });
    expect(await verifying(repo)).toMatchObject({
      outcome: 'error',
      next: expect.stringContaining('review --again'),
    });
    expect(repo.calls()).toEqual([]);
    expect((await again(repo)).outcome).toBe('green');
  },
);
