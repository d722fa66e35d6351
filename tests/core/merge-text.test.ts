import { expect, test } from 'vitest';
import { mergeText } from '../../src/core/merge-text.ts';

const lines = (letters) => [...letters].map((letter) => `${letter}\n`).join('');

test.each([
  ['neighbouring edits stay apart', 'abc', 'Abc', 'aBc', 'ABc', true],
  ['both may append', 'a', 'ax', 'ay', 'axy', true],
  ['the same edit is made once', 'ab', 'axb', 'axb', 'axb', true],
  ['an addition after removed lines is kept alone', 'ax', 'a', 'axy', 'ay', true],
  ['theirs wins a conflict', 'abcd', 'aXcD', 'aYcd', 'aYcD', false],
])('%s', (_, original, ours, theirs, merged, isClean) => {
  expect(mergeText(lines(original), lines(ours), lines(theirs))).toEqual({ text: lines(merged), isClean });
});
