import { expect, test } from 'vitest';
import { mergeText } from '../../src/core/merge-text.ts';

const lines = (letters) => [...letters].map((letter) => `${letter}\n`).join('');

test.each([
  ['neighbouring edits stay apart', 'abc', 'Abc', 'aBc', 'ABc'],
  ['both may append', 'a', 'ax', 'ay', 'axy'],
  ['the same edit is made once', 'ab', 'axb', 'axb', 'axb'],
  ['an addition after removed lines is kept alone', 'ax', 'a', 'axy', 'ay'],
  ['theirs wins a conflict', 'abcd', 'aXcD', 'aYcd', 'aYcD'],
])('%s', (_, original, ours, theirs, merged) => {
  expect(mergeText(lines(original), lines(ours), lines(theirs))).toBe(lines(merged));
});
