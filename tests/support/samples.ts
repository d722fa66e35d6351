/** A project under Node's own runner whose `double` is wrong: one test of its two is red. */
export const BUGGY_DOUBLE_PROJECT = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'double.js': doubleSource('n + 2'),
  'double.test.js': `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { double } from './double.js';
test('doubles two', () => assert.equal(double(2), 4));
test('doubles five', () => assert.equal(double(5), 10));
`,
};

export function doubleSource(expression) {
  return `export const double = (n) => ${expression};\n`;
}

export const FIXED_DOUBLE = { 'double.js': doubleSource('n * 2') };

/** The cheapest project there is: its gate is a script that wants `answer.txt` to hold 42. */
export const WRONG_ANSWER_PROJECT = {
  'answer.txt': '0\n',
  'gate.sh':
    '#!/bin/sh\ngrep -qx 42 answer.txt || { echo "error: the answer is $(cat answer.txt)"; exit 1; }\n',
};

/** `steps/step.1.txt` for unit U1, with a gate for each marker. */
export function stepWith(markers, { header = '', more = '' } = {}) {
  const gates = markers.map((marker, index) => `    G${index + 1}  It holds. ${marker}`).join('\n');
  const text = `step.1.txt -- get it right\n\nStep: 1\nUoW: U1\n${header}\n## (0) Status\n\n## (3) Verification gates\n\n${gates}\n\n${more}`;
  return { 'steps/step.1.txt': text };
}

/** A provider's reply that writes this to `answer.txt`. */
export function answerReply(value) {
  return { files: { 'answer.txt': `${value}\n` } };
}
