import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parseDag } from '../../src/graph/dag-file.ts';
import { conversationIn, held, letGo } from '../support/hooks.ts';
import { PASS, REJECT, reviewed } from '../support/review.ts';
import { stepWith } from '../support/samples.ts';

const REJECT_ONCE = `if [ $CALL = 1 ]; then ${REJECT}; else ${PASS}; fi`;

test('an agent that only follows `next` takes a unit from its plan to CLOSED', async () => {
  const files = stepWith(['[T2:answer]']);
  const p = reviewed({ reviewer: PASS, builder: null, config: { review: 'full' }, files });
  p.write({ 'answer.txt': '0\n' });
  const work = {
    implement: () => p.write({ 'answer.txt': '41\n' }),
    repair: () => p.write({ 'answer.txt': '42\n' }),
    robustness: () =>
      p.run(['findings', 'add', 'a <script> & \x1b[2J', '--file', 'answer.txt', '--line', '1']),
    forcing_function: () => p.run(['findings', 'resolve', 'F1', '--dismiss', 'it is only text']),
  };

  const steps = [];
  let { json: told } = await p.run('next --json');
  while (told.step !== 'finished' && steps.length < 20) {
    steps.push(told.step);
    if (told.handler) expect(readFileSync(told.handler, 'utf8')).toContain(`# ${told.step}`);
    await work[told.step]?.();
    const count = told.step === 'robustness' ? '1' : '0';
    const { json } = await p.run(`${told.next.replace('b3ubot ', '').replace(/N$/, count)} --yes --json`);
    told = json.done ? json : (await p.run('next --json')).json;
  }
  expect(steps.join(' ')).toBe(
    'person implement check repair code_review conformance coherence structure robustness loose_ends forcing_function verifier verify close',
  );

  const { nodes } = parseDag(p.read('steps/step.1.review.dag'));
  expect(nodes.map(({ status }) => status)).toEqual(Array(7).fill('done'));
  expect(p.read('steps/step.1.retro.txt')).toMatch(
    /dismissed: F1 \(robustness\) answer.txt:1.*it is only text/s,
  );
  const { stdout: page } = await p.run('report U1 --format html');
  expect(page).toMatch(/id="review".*a &#60;script&#62;/s);
  expect(page).not.toContain('\x1b');
});

test("the Stop hook holds an agent's committed work until the verifier has read it", async () => {
  const p = reviewed({ reviewer: REJECT_ONCE });
  const agent = conversationIn(p);
  await agent.prompt();
  p.write({ 'feature.txt': 'a stub\n' });
  p.git('add', 'feature.txt');
  p.git('commit', '--quiet', '--message', 'done', 'feature.txt');
  expect(await agent.stop()).toEqual(held(/b3ubot next/));

  expect((await p.run('review')).code).toBe(3);
  expect(p.calls()[0].prompt).toContain('+a stub');
  expect(p.calls()[0].prompt).not.toContain('+42');
  expect((await p.run('report --format json')).stdout).toMatch(/"outcome": ?"needs_person"/);
  expect(await agent.stop()).toEqual(held(/the reviewer rejected/));

  p.write({ 'feature.txt': 'the real thing\n' });
  expect((await p.run('review --json')).json.review).toMatchObject({ cleared: true, reflexion_used: true });
  expect(await agent.stop()).toEqual(letGo(/green/));

  await agent.prompt();
  p.write({ 'feature.txt': 'a stub again\n' });
  p.edit('b3ubot.yaml', 'reviewer.sh"', 'reviewer.sh","--kindly"');
  expect((await p.run('review')).code).toBe(0);
  expect(await agent.stop()).toEqual(letGo(/NOT VERIFIED.*not the reviewer as b3ubot.yaml had it/s));
});
