import fc from 'fast-check';
import { expect, test } from 'vitest';
import { VERDICTS } from '../../src/core/verdict.ts';
import { afterPrompt, afterStop, decideStop, pinned, REVIEW_HOLDS } from '../../src/hooks/conversation.ts';

const pinAt = (tree, more = {}) => ({ base: { tree }, start: tree, config: '', branch: 'main', ...more });
const passOf = (verdicts, lost = 'a') => ({
  tree: 'work',
  base: { tree: 't0' },
  gates: verdicts.map((verdict) => ({ verdict, weakened: verdict === 'weakened' ? [{ id: lost }] : [] })),
});

/** Plays a script of stops (a verdict, or `weakened:TEST`) and prompts, and gives the moves. */
function play(script, maxRepairs = 2) {
  let conversation = pinned(pinAt('t0'));
  return script.split(' ').flatMap((word) => {
    if (word === 'prompt') {
      conversation = afterPrompt(conversation, pinAt('t1'));
      return [];
    }
    const [verdict, lost] = word.split(':');
    const pass = passOf(verdict.split('+'), lost);
    const move = decideStop(conversation, { pass, maxRepairs });
    conversation = afterStop(conversation, { pass }, move);
    return move;
  });
}

test.each([
  ['fail fail fail fail', 'repair repair escalate escalate'],

  ['fail fail prompt fail', 'repair repair repair'],
  ['fail fail pass fail', 'repair repair green repair'],
  ['fail error fail flaky fail', 'repair unverified repair unverified escalate'],
  ['fail+timeout inherited', 'unverified unverified'],
  ['weakened:a weakened:b', 'restore unverified'],
  ['weakened:a prompt weakened:a weakened:b', 'restore unverified restore'],
  ['fail weakened fail', 'repair restore escalate'],
])('%s gives %s', (script, moves) => {
  expect(play(script).join(' ')).toBe(moves);
});

test('with no repairs allowed, no verdict holds the agent', () => {
  expect(play('fail weakened', 0)).toEqual(['escalate', 'unverified']);
});

test('a prompt moves the base only after a verified turn, or to another branch', () => {
  const owing = { ...pinned(pinAt('t0')), isOpen: false };
  expect(afterPrompt(owing, pinAt('t1'))).toMatchObject({ base: { tree: 't0' }, start: 't1' });
  expect(afterPrompt({ ...owing, isVerified: true }, pinAt('t1')).base.tree).toBe('t1');
  expect(afterPrompt(owing, pinAt('t1', { branch: 'other' })).base.tree).toBe('t1');
});

test("an unverified turn's config is not taken up, but the person's is", () => {
  const owing = { ...pinned(pinAt('t0', { config: 'first' })), leftConfig: "the agent's" };
  expect(afterPrompt(owing, pinAt('t1', { config: "the agent's" })).config).toBe('first');
  expect(afterPrompt(owing, pinAt('t1', { config: "the person's" })).config).toBe("the person's");
});

test('no sequence of hook calls exceeds a ceiling, and only passing gates are green', () => {
  const stop = fc.record({
    verdicts: fc.array(fc.constantFrom(...VERDICTS, 'fail', 'pass', 'pass', null), {
      minLength: 1,
      maxLength: 2,
    }),
    lost: fc.constantFrom('a', 'b', 'c'),
    review: fc.option(
      fc.record({ reason: fc.nat(6).map(String), needsPerson: fc.nat(9).map((n) => n === 5) }),
      { nil: undefined, freq: 30 },
    ),
  });
  const call = fc.oneof(
    { arbitrary: stop, weight: 100 },

    { arbitrary: fc.constant('a new request'), weight: 1 },
  );
  const reached = new Set();
  const property = fc.property(
    fc.nat(4),
    fc.array(call, { maxLength: 200, size: 'max' }),
    (maxRepairs, calls) => {
      let conversation = pinned(pinAt('t0'));
      let moves = [];
      const times = (...kinds) => moves.filter((move) => kinds.includes(move)).length;
      for (const made of calls) {
        if (typeof made === 'string') {
          conversation = afterPrompt(conversation, pinAt('t1'));
          moves = [];
          continue;
        }
        const pass = passOf(made.verdicts, made.lost);
        const move = decideStop(conversation, { pass, maxRepairs, review: made.review });
        conversation = afterStop(conversation, { pass, review: made.review }, move);
        const isGreen = made.verdicts.every((verdict) => verdict === 'pass') && made.review === undefined;
        moves = isGreen ? [] : [...moves, move];
        reached.add(move);

        if ((move === 'green') !== isGreen) return false;
        if (times('repair', 'restore') > maxRepairs || times('restore') > 1) return false;
        if (times('review') > REVIEW_HOLDS.inAll) return false;
      }
      return true;
    },
  );
  fc.assert(property, { seed: 6, numRuns: 200 });
  expect(reached.size).toBe(6);
});
