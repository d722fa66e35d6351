import { expect, test } from 'vitest';
import { canMove, isFinal, nextCommand, requireLegal, STATES } from '../../src/core/states.ts';

const ACTIONS = [
  'draft',
  'draft --amend',
  'ratify',
  'execute',
  'verify',
  'review',
  'close',
  'close --reverify',
  'close --abandon',
];

function refusalOf(action, state) {
  try {
    return requireLegal(action, { id: 'U1', state });
  } catch (refusal) {
    return refusal;
  }
}

test.each([
  ['DRAFTING', 'DRAFTING RATIFIED ABANDONED', 'draft, draft --amend, ratify, close --abandon', 'ratify U1'],
  ['RATIFIED', 'DRAFTING EXECUTING ABANDONED', 'draft --amend, execute, close --abandon', 'execute U1'],
  ['EXECUTING', 'DRAFTING VERIFYING ABANDONED', 'draft --amend, execute, close --abandon', 'execute U1'],
  [
    'VERIFYING',
    'DRAFTING EXECUTING RETRO ABANDONED',
    'draft --amend, verify, review, close --abandon',
    'verify U1',
  ],
  ['RETRO', 'VERIFYING CLOSED ABANDONED', 'close, close --reverify, close --abandon', 'close U1'],
  ['CLOSED', 'VERIFYING', 'close --reverify', 'draft -m "the next goal"'],
  ['ABANDONED', '', '', 'draft -m "the next goal"'],
])('%s leads to [%s] and allows [%s]', (state, edges, actions, next) => {
  expect(STATES.filter((to) => canMove(state, to)).join(' ')).toBe(edges);
  expect(ACTIONS.filter((action) => !refusalOf(action, state)).join(', ')).toBe(actions);
  expect(nextCommand({ id: 'U1', state })).toBe(`b3ubot ${next}`);
  expect(isFinal(state)).toBe(!edges.includes('ABANDONED'));
});

test.each([
  ['verify', 'RATIFIED', 'b3ubot execute U1'],
  ['draft', 'VERIFYING', 'b3ubot draft --amend U1'],
  ['draft', 'RETRO', 'b3ubot close U1'],
])('`%s` in %s is refused with the command that fits', (action, state, next) => {
  expect(refusalOf(action, state)).toMatchObject({
    outcome: 'refused',
    message: expect.stringContaining(state),
    next,
  });
});
