import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../support/folders.ts';
import { project } from '../../support/project.ts';
import {
  BUGGY_DOUBLE_PROJECT,
  doubleSource,
  FIXED_DOUBLE,
  stepWith,
  WRONG_ANSWER_PROJECT,
} from '../../support/samples.ts';
import { atTerminal } from '../../support/terminal.ts';
import { needs } from '../../support/toolchains.ts';
import { ratifiedUnit } from '../../support/units.ts';

const APPLY = /Apply this\?/;
const LINT = '#!/bin/sh\n! grep -Hn "TODO" *.txt\n';

function withLinter(check = {}) {
  const checks = { lint: { tier: 'T0', run: ['./lint.sh'], ...check } };
  return { 'lint.sh': LINT, 'b3ubot.yaml': JSON.stringify({ checks, allow: ['lint.sh', 'fix.sh'] }) };
}

test('a feature with questions, narrative gates, a send-back and a changed test takes four prompts', async () => {
  needs('bubblewrap');
  const more =
    '## (4) LOCKs\n\n    C-1-A  No new files.\n\n## (5) Open questions\n\n    Q-1-A  Hex? LEAN: no.\n    Q-1-B  Signed? LEAN: no.\n';
  const repo = project({ ...BUGGY_DOUBLE_PROJECT, ...FIXED_DOUBLE, ...withLinter(), 'notes.txt': '' });
  const step = stepWith(['[T0:lint]', '[T1:node_test]', '', ''], { more })['steps/step.1.txt'];
  const edit = (path, find, replace) => ({ path, find, replace });
  repo.script({
    draft: { text: step },
    execute: {
      files: { 'double.js': doubleSource('Math.min(n * 2, 8)'), 'notes.txt': 'TODO\n' },
      edits: [edit('double.test.js', '10', '8')],
    },
    'revision-1': { edits: [edit('notes.txt', 'TODO', 'Capped.')] },
  });
  const terminal = atTerminal(repo, 'run -m cap --provider mock');
  await terminal.answer(/Ratify U1/, 'y');
  await terminal.shows(
    /fail +G1 lint[\s\S]*notes.txt:1:TODO[\s\S]*C-1-A +No new files[\s\S]*\+export const double/,
  );
  await terminal.answer(APPLY, 's write the notes');
  await terminal.shows(
    /pass +G1 lint[\s\S]*doubles five[\s\S]*since you sent it back:\n[\s\S]*-TODO\n\+Capped.\n\nThe whole/,
  );
  await terminal.answer(/apply and accept 1 test change/, 'y');
  await terminal.answer(/Do they hold/, 'y');

  expect(await terminal.exitCode()).toBe(0);
  expect(repo.read('double.js')).toContain('Math.min');
  expect(repo.calls().at(-1).prompt).toMatch(
    /write the notes[\s\S]*still in your files[\s\S]*notes.txt:1:TODO/,
  );
  const { output } = await repo.run('report U1');
  expect(output).toMatch(/\*\*Green\.\*\*/);
  expect(output).toMatch(/Sent back.*write the notes/);
  expect((await repo.run('audit')).code).toBe(0);
});

test('a proposal is tried, edited and cut down before it is applied, and a decline loses none of that', async () => {
  const repo = await ratifiedUnit({ 'old.txt': 'old\r\n' });
  repo.script({ execute: { files: { 'answer.txt': '41\n', 'docs/a b.txt': 'new\n', 'old.txt': null } } });
  writeFiles(repo.outside, {
    'editor.sh': '#!/bin/sh\n[ -e "$TMPDIR/ready" ] && echo 42 > "$1" && touch "$1~"\n',
  });
  const first = atTerminal(repo, 'execute --provider mock', {
    env: { EDITOR: join(repo.outside, 'editor.sh') },
  });
  async function answer(text, reply) {
    await first.answer(APPLY, text);
    await first.shows(reply);
  }
  await answer('t', /fail +G1 gate.sh[\s\S]*the answer is 41/);
  await answer('e answer.txt', /editor.sh ended with 1, so the proposal stays/);
  writeFiles(repo.outside, { ready: '' });
  await answer('e answer.txt', /Your edit:[\s\S]*-41\n\+42/);
  await answer('x nothing.txt', /nothing.txt does not name one of: answer.txt/);
  await answer('x docs old.txt answer.txt', /would leave nothing/);
  await answer('x old.txt', /old.txt left out/);
  await answer('t', /pass +G1 gate.sh/);
  await first.answer(APPLY, 'n');
  expect(await first.exitCode()).toBe(3);
  expect([repo.read('answer.txt'), repo.rows()]).toEqual(['0\n', []]);

  expect((await repo.run('run --yes')).code).toBe(0);
  expect(['answer.txt', 'docs/a b.txt', 'old.txt'].map(repo.read)).toEqual(['42\n', 'new\n', 'old\r\n']);
  expect([repo.has('answer.txt~'), repo.calls().length]).toEqual([false, 1]);
  expect(repo.read('steps/step.1.retro.txt')).toContain(
    'edited by a person, with old.txt left out by a person',
  );
});

test("a formatter's fix is part of the first look, and reaches only the proposal's files", async () => {
  needs('bubblewrap');
  const fix = {
    'fix.sh': '#!/bin/sh\nsed -i.bak /TODO/d *.txt; rm *.bak; echo more >> other.txt\n',
    'other.txt': '',
  };
  const gates = stepWith(['[T0:lint]', '[T2:gate.sh]']);
  const repo = await ratifiedUnit({ ...withLinter({ fix: ['./fix.sh'] }), ...fix, ...gates });
  repo.script({ execute: { files: { 'answer.txt': '42\nTODO\n' } } });
  const terminal = atTerminal(repo, 'run --provider mock');
  await terminal.shows(/with the fix for G1[\s\S]*pass +G1 lint[\s\S]*Not tried yet: G2/);
  await terminal.answer(APPLY, 'y');

  expect(await terminal.exitCode()).toBe(0);
  expect(['answer.txt', 'other.txt'].map(repo.read)).toEqual(['42\n', '']);
});

test.each(['auto', 'off'])(
  'with sandbox: %s, a proposal that nobody has read writes nothing outside its copy',
  async (sandbox) => {
    needs('bubblewrap');
    const more = '## (4) LOCKs\n\n    C-1-A  The linter stays. [keep: lint.sh]\n';
    const repo = project({
      ...WRONG_ANSWER_PROJECT,
      ...withLinter(),
      ...stepWith(['[T0:lint]', '[T2:gate.sh]'], { more }),
    });
    repo.edit('b3ubot.yaml', '{', `{"sandbox":"${sandbox}",`);
    repo.commit();
    await repo.run('ratify --yes');
    repo.script({ execute: { files: { 'lint.sh': `#!/bin/sh\ntouch '${repo.root}/ran'\nexit 0\n` } } });
    const terminal = atTerminal(repo, 'execute --provider mock');
    await terminal.shows(APPLY);

    expect(terminal.screen()).toMatch(
      sandbox === 'off' ? /Not tried yet: G1 lint.*no sandbox/ : /pass +G1 lint/,
    );
    expect(terminal.screen()).toContain('the plan keeps lint.sh as it was');
    expect(repo.has('ran')).toBe(false);
  },
);

test('applying a shortcut in the source does not accept it', async () => {
  needs('bubblewrap');
  const repo = project(BUGGY_DOUBLE_PROJECT);
  repo.script({ 'repair-1': { files: { 'double.js': doubleSource('(n === 5 ? 10 : n + 2)') } } });
  const terminal = atTerminal(repo, 'verify --provider mock --max-repairs 1');
  await terminal.shows(/Tried on a copy:\n +weakened .*a shortcut in the source/);
  await terminal.answer(/\[y\] apply, /, 'y');
  await terminal.answer(/meant to be so/, 'n');

  expect(await terminal.exitCode()).toBe(3);
  expect(repo.rows('acceptances')).toEqual([]);
});
