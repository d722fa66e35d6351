import { b3ubot, race } from '../measure.js';
import { dirtyRepository } from '../repositories.js';
import { against, table } from '../table.js';

const TARGET_SECONDS = 1.4;

export function jobs() {
  const gates = ['a', 'b', 'c', 'd'].map((name) => [name, { tier: 'T1', run: ['sleep', '1'] }]);
  const config = { allow: ['sleep'], checks: Object.fromEntries(gates) };
  const cwd = dirtyRepository(20, 'sleepers', { 'b3ubot.yaml': config });
  const words = 'check --no-cache --jobs 4';
  const { four } = race({ four: { argv: b3ubot(words), says: /all 4 gates passed/ } }, { cwd, rounds: 5 });
  return table('Four gates of one second each', [
    ['', 'Seconds'],
    [`\`${words}\``, against(four / 1000, TARGET_SECONDS, 2)],
  ]);
}
