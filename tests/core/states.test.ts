import fc from 'fast-check';
import { expect, test } from 'vitest';
import { nextCommand, requireLegal, STATES } from '../../src/core/states.ts';
import { moved, newUnit } from '../../src/core/unit.ts';
import { refusalOf, SEEDED } from '../support/formats.ts';

/** The machine as the manual tells it, and not as a table: one way forward, and four ways off it. */
const WAY = ['DRAFTING', 'RATIFIED', 'EXECUTING', 'VERIFYING', 'RETRO', 'CLOSED'];

function modelAllows(from, to) {
  if (from === 'CLOSED') return to === 'VERIFYING';
  if (from === 'ABANDONED') return false;
  if (to === 'ABANDONED' || to === WAY[WAY.indexOf(from) + 1]) return true;
  if (to === 'DRAFTING') return from !== 'RETRO';
  return (from === 'VERIFYING' && to === 'EXECUTING') || (from === 'RETRO' && to === 'VERIFYING');
}

const unitIn = (state) =>
  newUnit({ id: 'U1', instance: 'i', branch: 'main', goal: '', state }, 'then', 'draft');

test('from any state, a unit takes exactly the moves that the model allows, and records each', () => {
  const state = fc.constantFrom(...STATES);
  const property = fc.property(state, fc.array(state, { maxLength: 12 }), (start, wishes) => {
    let unit = unitIn(start);
    const history = [...unit.moves];
    for (const [index, to] of wishes.entries()) {
      const from = history.at(-1).to;
      const move = () => moved(unit, to, `time ${index}`, `reason ${index}`);
      if (modelAllows(from, to)) {
        unit = move();
        history.push({ from, to, at: `time ${index}`, reason: `reason ${index}` });
      } else {
        expect(move).toThrow('no edge');
      }
    }
    expect(unit).toMatchObject({ state: history.at(-1).to, moves: history });
  });
  fc.assert(property, SEEDED);
});

test.each(WAY.slice(0, -1))('in %s, an illegal command names one that is legal', (state) => {
  const unit = unitIn(state);
  const actionOf = (command) => /b3ubot (.+) U1$/.exec(command)[1];
  requireLegal(actionOf(nextCommand(unit)), unit);
  const illegal = ['ratify', 'execute', 'verify', 'close'].filter(
    (each) => each !== actionOf(nextCommand(unit)),
  );
  for (const action of state === 'DRAFTING' ? illegal : ['draft', ...illegal]) {
    const refusal = refusalOf(() => requireLegal(action, unit));
    expect(refusal).toContain(state);
    requireLegal(actionOf(refusal), unit);
  }
});
