import { expect, test } from 'vitest';
import { parseResetTime } from '../../src/providers/reset-time.ts';

const NOW = new Date(2026, 11, 30, 14, 30, 20);
const later = (seconds) => new Date(NOW.getTime() + seconds * 1000);

test.each([
  ['Usage limit reached. Try again at 5pm.', new Date(2026, 11, 30, 17)],
  ['or try again at 9:05 AM.', new Date(2026, 11, 31, 9, 5)],
  ['Try again at 2:30 PM.', new Date(2026, 11, 30, 14, 30)],
  ['Try again at Jan 3rd, 2027 12:05 AM.', new Date(2027, 0, 3, 0, 5)],
  ["You've hit your weekly limit · resets Jan 2, 4pm", new Date(2027, 0, 2, 16)],
  ['blocked until 18:45', new Date(2026, 11, 30, 18, 45)],
  ['Your quota will reset after 2h3m4s.', later(7384)],
  ['Please retry in 34.5s.', later(34.5)],
  ['try again in 1 hour and 20 minutes', later(4800)],
  ['Retry-After: 90', later(90)],
  ['resets at 2027-01-01T08:00:00+01:00', new Date('2027-01-01T07:00Z')],
  ['You will regain access on 2027-01-01 at 00:00 UTC.', new Date('2027-01-01T00:00Z')],
  ['resets at 1798675200', new Date(1798675200_000)],
  ['You hit your 5-hour limit after 20 minutes. Try again later.', undefined],
  ['try again at 99:99', undefined],
  ['resets at 2027-13-45T08:00Z', undefined],
])('%s', (said, time) => {
  expect(parseResetTime(said, NOW)).toEqual(time);
});
