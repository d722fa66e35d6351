import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDag } from '../../src/graph/dag-file.ts';
import { conversationIn, held, letGo } from '../support/hooks.ts';
import { PASS, REJECT, reviewed } from '../support/review.ts';
import { stepWith } from '../support/samples.ts';

const REJECT_ONCE = `if [ $CALL = 1 ]; then ${REJECT}; else ${PASS}; fi`;

test('an agent that only follows `next` takes a unit from its plan to CLOSED', async () => {
  const files = stepWith(['[T2:answer]']);
  const repo = reviewed({ reviewer: PASS, builder: null, config: { review: 'full' }, files });
  repo.write({ 'answer.txt': '0\n' });
  const work = {
    implement: () => repo.write({ 'answer.txt': '41\n' }),
    repair: () => repo.write({ 'answer.txt': '42\n' }),
    robustness: () =>
      repo.run(['findings', 'add', 'a <script> & \x1b[2J', '--file', 'answer.txt', '--line', '1']),
    forcing_function: () => repo.run(['findings', 'resolve', 'F1', '--dismiss', 'it is only text']),
  };

  const steps = [];
  let { json: told } = await repo.run('next --json');
  while (told.step !== 'finished' && steps.length < 20) {
    steps.push(told.step);
    if (told.handler) expect(readFileSync(told.handler, 'utf8')).toContain(`# ${told.step}`);
    await work[told.step]?.();
    const count = told.step === 'robustness' ? '1' : '0';
    const { json } = await repo.run(`${told.next.replace('b3ubot ', '').replace(/N$/, count)} --yes --json`);
    told = json.done ? json : (await repo.run('next --json')).json;
  }
  expect(steps.join(' ')).toBe(
    'person implement check repair code_review conformance coherence structure robustness loose_ends forcing_function verifier verify close',
  );

  const { nodes } = parseDag(repo.read('steps/step.1.review.dag'));
  expect(nodes.map(({ status }) => status)).toEqual(Array(7).fill('done'));
  expect(repo.read('steps/step.1.retro.txt')).toMatch(
    /dismissed: F1 \(robustness\) answer.txt:1.*it is only text/s,
  );
  const { stdout: page } = await repo.run('report U1 --format html');
  expect(page).toMatch(/id="review".*a &#60;script&#62;/s);
  expect(page).not.toContain('\x1b');
});

test("the Stop hook holds an agent's committed work until the verifier has read it", async () => {
  const repo = reviewed({ reviewer: REJECT_ONCE });
  const agent = conversationIn(repo);
  await agent.prompt();
  repo.write({ 'feature.txt': 'a stub\n' });
  repo.git('add', 'feature.txt');
  repo.git('commit', '--quiet', '--message', 'done', 'feature.txt');
  expect(await agent.stop()).toEqual(held(/b3ubot next/));

  expect((await repo.run('review')).code).toBe(3);
  expect(repo.calls()[0].prompt).toContain('+a stub');
  expect(repo.calls()[0].prompt).not.toContain('+42');
  expect((await repo.run('report --format json')).stdout).toMatch(/"outcome": ?"needs_person"/);
  expect(await agent.stop()).toEqual(held(/the reviewer rejected/));

  repo.write({ 'feature.txt': 'the real thing\n' });
  expect((await repo.run('review --json')).json.review).toMatchObject({
    cleared: true,
    reflexion_used: true,
  });
  expect(await agent.stop()).toEqual(letGo(/green/));

  await agent.prompt();
  repo.write({ 'feature.txt': 'a stub again\n' });
  repo.edit('b3ubot.yaml', 'reviewer.sh"', 'reviewer.sh","--kindly"');
  expect((await repo.run('review')).code).toBe(0);
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED.*not the reviewer as b3ubot.yaml had it/s));
});
