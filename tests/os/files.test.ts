import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { writeAtomic } from '../../src/os/atomic-write.ts';
import { remove } from '../../src/os/files.ts';
import { appendLines, linesFromEnd } from '../../src/os/lines.ts';
import { contentsOf } from '../support/disk.ts';
import { temporaryFolder, writeFiles } from '../support/folders.ts';
import { SEEDED } from '../support/formats.ts';

test('a published file keeps its mode, and a link to it stays a link', () => {
  const folder = temporaryFolder({ plan: 'old' });
  chmodSync(join(folder, 'plan'), 0o660);
  symlinkSync('plan', join(folder, 'link'));
  writeAtomic(join(folder, 'link'), 'new');
  expect(contentsOf(folder)).toEqual({ link: 'a link to plan', plan: '660 new' });
});

test('wherever a log is cut, its whole lines and those added later are all read back', () => {
  const folder = temporaryFolder();
  const path = join(folder, 'log');
  // Some lines are longer than a chunk, and most characters take several bytes.
  const line = fc.tuple(fc.constantFrom('a', 'é', '語', '😀'), fc.constantFrom(1, 7, 5461, 16_383, 40_000));
  const lines = fc.array(
    line.map(([character, times]) => character.repeat(times)),
    { minLength: 1, maxLength: 5 },
  );
  const property = fc.property(lines, lines, fc.nat(), (earlier, later, cut) => {
    remove(path);
    appendLines(path, earlier, { sync: false });
    const whole = readFileSync(path);
    const kept = whole.subarray(0, cut % (whole.length + 1));
    writeFiles(folder, { log: kept });
    appendLines(path, later, { sync: false });
    expect([...linesFromEnd(path)].reverse()).toEqual([
      ...kept.toString().split('\n').filter(Boolean),
      ...later,
    ]);
  });
  fc.assert(property, { ...SEEDED, numRuns: 100 });
});
