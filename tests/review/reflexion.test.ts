import { describe, expect, test } from 'vitest';
import { PASS, REJECT, reviewed } from '../support/review.ts';
import { stepWith } from '../support/samples.ts';

const REJECT_ONCE = `if [ $CALL = 1 ]; then ${REJECT}; else ${PASS}; fi`;

describe('the verifier', () => {
  test('a reviewer that finds something new every time ends at the ceiling, with the history', async () => {
    const repo = reviewed({ reviewer: REJECT });

    const first = await repo.run('verify --yes --json');
    expect(first.json).toMatchObject({ outcome: 'needs_person', passes: 2, repairs: 1, escalated: true });
    expect(first.json.review).toMatchObject({
      verify_loops: 2,
      reflexion_used: true,
      last_verdict: 'reject',
    });
    expect((await repo.run('verify --yes --json')).json.review.verify_loops).toBe(2);
    repo.write({ 'more.txt': 'another try\n' });
    expect((await repo.run('verify --yes --json')).json.review.verify_loops).toBe(3);

    repo.write({ 'more.txt': 'an edit resets nothing\n' });
    const stopped = await repo.run('verify --yes');
    expect(stopped.code).toBe(3);
    expect(stopped.output).toMatch(/ESCALATION[\s\S]*objection 1[\s\S]*objection 2[\s\S]*objection 3/);
    expect(stopped.output).toMatch(/ceiling[\s\S]*review --again.*review --override/);
    expect(repo.counts()).toEqual({ reviewer: 3, builder: 1 });

    const again = await repo.run('review --again --json');
    expect(again.code).toBe(3);
    expect(again.json.review.history[3]).toMatchObject({ directed: true, reasons: ['objection 4'] });

    expect((await repo.run(['review', '--override', 'it is meant so'])).code).toBe(0);
    const overridden = await repo.run('verify --yes --json');
    expect(overridden.json.message).toContain('overridden by a person: it is meant so');
    expect(overridden.json).toMatchObject({ outcome: 'green', review: { verify_loops: 4 } });
    expect(repo.counts()).toEqual({ reviewer: 4, builder: 1 });
  });

  test("a unit's first reject earns a Reflexion, and the reviewer hears nothing of the builder", async () => {
    const repo = reviewed({
      reviewer: `cat answer.txt >&2; echo spoiled > answer.txt; ${REJECT_ONCE}`,
      builder: 'echo 42 > answer.txt; echo $CALL > notes.txt; echo "trust me, it is fine"',
      files: stepWith(['[T2:answer]'], { more: '## (4) LOCKs\n\n    C-1-A  Keep the newline.\n' }),
    });
    repo.write({ 'answer.txt': '0\n' });

    const { json } = await repo.run('run --yes --json');
    expect(json).toMatchObject({ outcome: 'green', state: 'CLOSED', repairs: 1, spending: { calls: 4 } });
    expect(repo.read('answer.txt')).toBe('42\n');
    expect(repo.read('steps/step.1.txt')).toMatch(/review: +pass, by reviewer/);

    const [built, review, reflexion, second] = repo.calls();
    expect(repo.calls().map(({ scenario }) => scenario)).toEqual([
      'execute',
      'review-1',
      'repair-1',
      'review-2',
    ]);
    expect(review.prompt).toMatch(/Keep the newline[\s\S]*\+42/);
    expect(review.prompt + second.prompt).not.toMatch(/trust me|objection/);
    expect(reflexion.context.slice(1, -1)).toEqual(built.context.slice(1));
    expect(reflexion.context.at(-1)).toContain('objection 1');
  });
});
