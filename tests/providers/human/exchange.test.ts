import { expect, test } from 'vitest';
import { chooseProvider } from '../../../src/providers/registry.ts';
import { contentsOf, contextOf, requestOn, SECRET } from '../../support/providers.ts';

const FILES = { 'src/a.py': 'max = 1\nx = 1', 'b.txt': 'b\n' };
const FIXED_DOUBLE = { ...FILES, 'src/a.py': 'max = 1\nx = 2' };
const REWRITTEN = { ...FILES, 'src/a.py': 'x = 2\n' };
const BLOCK = '<<<<<<< SEARCH\nx = 1\n=======\nx = 2\n>>>>>>> REPLACE';
const DIFF = '--- a/src/a.py\n+++ b/src/a.py\n@@ -7,9 +7,9 @@\n max = 1\n-x = 1\n+x = 2';
const fenced = (text, info = '') => `\`\`\`${info}\n${text}\n\`\`\``;

/** The person pastes these replies in turn, and then the last again. */
async function relayed(replies, files = FILES, overrides = {}) {
  const shown = [];
  const relay = async (prompt) => replies[shown.push(prompt) - 1] ?? replies.at(-1);
  const request = requestOn(files, overrides);
  const reply = await (await chooseProvider('human', contextOf({ relay }))).call(request);
  return { reply, shown, sent: request.seen.sent, files: contentsOf(request.folder) };
}

test.each([
  [`FILE: src/a.py\n${BLOCK}`, FIXED_DOUBLE],
  [`Here you go.\n\n${fenced(`FILE: src/a.py\n${BLOCK}`, 'text')}\n\nThat is all.`, FIXED_DOUBLE],
  [`\uFEFFsrc/a.py\n${fenced(BLOCK, 'python')}`.replaceAll('\n', '\r\n'), FIXED_DOUBLE],
  [`### 1. **File: \`src/a.py\`**\n\nThe value was wrong.\n\n${fenced(BLOCK)}`, FIXED_DOUBLE],
  [`In \`src/a.py\`, change this:\n\n${fenced(BLOCK)}`, FIXED_DOUBLE],
  [`1. Mend it:\n\n${fenced(`src/a.py\n${BLOCK}`).replace(/^/gm, '   ')}`, FIXED_DOUBLE],
  [`**src/a.py**\n${fenced(`diff --git a/src/a.py b/src/a.py\nindex 1..2\n${DIFF}`, 'diff')}`, FIXED_DOUBLE],
  [`${DIFF}\n\nThat mends it.`, FIXED_DOUBLE],
  [`${DIFF}\n\n- It was 1.\n- It is 2.`, FIXED_DOUBLE],
  ['FILE: src/a.py\nx = 2\nEND FILE', REWRITTEN],
  [fenced('FILE: src/a.py\nx = 2\nEND FILE'), REWRITTEN],
  [`FILE: src/a.py\n${fenced('x = 2\nEND FILE')}`, REWRITTEN],
  [`\`src/a.py\`:\n\n${fenced('x = 2', 'python')}\nThen run:\n${fenced('pytest', 'sh')}`, REWRITTEN],
  [fenced('x = 2', 'python title="src/a.py"'), REWRITTEN],
  [`c.md\n${fenced(fenced('ls', 'sh'), 'md')}`, { ...FILES, 'c.md': `${fenced('ls', 'sh')}\n` }],
  [`FILE: c.md\nRun:\n${fenced('ls')}\nEND FILE`, { ...FILES, 'c.md': `Run:\n${fenced('ls')}\n` }],
  [
    `c.txt\n<<<<<<< SEARCH\n=======\nc\n>>>>>>> REPLACE\nDELETE: b.txt`,
    { ...FILES, 'b.txt': undefined, 'c.txt': 'c\n' },
  ],
  [
    '--- /dev/null\n+++ b/c.txt\n@@ -0,0 +1 @@\n+c\n--- a/b.txt\n+++ /dev/null\n@@ -1 +0,0 @@\n-b',
    { ...FILES, 'b.txt': undefined, 'c.txt': 'c\n' },
  ],
])('a pasted reply applies: %j', async (reply, expected) => {
  const { files, shown } = await relayed([reply]);
  expect(files).toEqual(expected);
  expect(shown).toHaveLength(1);
});

test.each([
  ['Just set x to 2.', 'no change was found'],
  [BLOCK, 'names its file'],
  [`DELETE: b.txt\nsrc/a.py\n${BLOCK.replace('x = 1', 'y = 1')}`, 'is not in src/a.py'],
  ['b.txt\n```\nhalf', 'cut off'],
  [`FILE: b.txt\nhalf\nFILE: c.txt\nc\nEND FILE`, 'no END FILE'],
  [`b.txt\n${fenced('# ... rest of the file')}`, 'parts left out'],
])('a reply that does not apply is asked for again: %j', async (reply, reason) => {
  const { files, shown } = await relayed([reply, `src/a.py\n${BLOCK}`]);
  expect(shown[1]).toContain(reason);
  expect(files).toEqual(FIXED_DOUBLE);
});

test('the chat window gets the files that matter, masked, and others on request', async () => {
  const files = {
    'tests/test_stats.py': 'the test',
    'stats.py': `key = "${SECRET}"`,
    'other.py': 'unrelated',
  };
  const prompt = 'FAILED /somewhere/tests/test_stats.py::test_even';
  const { reply, shown, sent } = await relayed(['SHOW: other.py\nSHOW: ../x', 'pass'], files, {
    prompt,
    role: 'review',
  });

  expect(reply).toEqual({ text: 'pass' });
  expect(shown).toEqual([`${prompt}\n\n${sent[0]}`, sent[1]]);
  expect(shown[0]).toMatch(/other\.py.*the test.*key = "\[masked\]"/s);
  expect(shown[0]).not.toMatch(/unrelated|SEARCH/);
  expect(shown[1]).toMatch(/unrelated.*\.\.\/x is not a text file/s);
});

test('an exchange ends: by giving up, at a path out of bounds, or after five replies', async () => {
  expect((await relayed(['GIVE UP: too vague'])).reply.gaveUp).toBe('too vague');
  expect((await relayed(['\n'])).reply.gaveUp).toBe('no reason was given');
  await expect(relayed(['FILE: ../x\nx\nEND FILE'])).rejects.toThrow('refused whole');
  await expect(relayed(['Hello.'])).rejects.toThrow('After 5 replies none was usable');
});
