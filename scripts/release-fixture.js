// Writes tests/fixtures/releases/VERSION: a project and its data home as this release leaves them.
// Run it once for each release, after `npm run build`. Those of earlier releases are never rewritten.
import { execFileSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';

const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
const fixture = resolve('tests/fixtures/releases', version);
const command = resolve('bin/b3ubot.cjs');
// Rows name their logs by path and are chained by hash, so the path cannot be changed afterwards.
const folder = '/tmp/b3ubot-release';
const root = join(folder, 'project');
const home = join(root, '.git/b3ubot');

/** What can be worked out again. The trees that a unit needs are in packs. */
const LEFT_OUT = /^\.gitignore$|^trail\.jsonl$|\/(cache|logs|children)$|\/objects\/[0-9a-f]{2}$/;

function write(path, text, mode) {
  writeFileSync(join(root, path), text, { mode });
}

function b3ubot(words, { replies = {}, exits = 0, input } = {}) {
  writeFileSync(join(folder, 'replies.json'), JSON.stringify(replies));
  const env = { PATH: process.env.PATH, TMPDIR: folder, B3UBOT_MOCK: join(folder, 'replies.json') };
  const { status, stdout, stderr } = spawnSync(process.execPath, [command, ...words.split(' ')], {
    cwd: root,
    env,
    input,
  });
  if (status !== exits) throw new Error(`b3ubot ${words} exited ${status}:\n${stdout}${stderr}`);
}

function step(number, gate) {
  write(gate, `#!/bin/sh\ngrep -qx 42 ${number}.txt\n`, 0o755);
  const header = `step.${number}.txt -- put 42 in ${number}.txt\n\nStep: ${number}\nUoW: U${number}\n`;
  write(
    `steps/step.${number}.txt`,
    `${header}\n## (0) Status\n\n## (3) Verification gates\n\n    G1  It is there. [T2:${gate}]\n`,
  );
}

rmSync(folder, { recursive: true, force: true });
mkdirSync(join(root, 'steps'), { recursive: true });
execFileSync('git', ['init', '--quiet', '--initial-branch', 'main'], { cwd: root });
write('b3ubot.yaml', 'review: verifier\n');
write('end_to_end.md', '| Unit | Goal | State |\n| --- | --- | --- |\n| U1 | put 42 in 1.txt | DRAFTING |\n');

// U1 is closed, after a repair and a review.
step(1, 'first.sh');
b3ubot('run U1 --yes --provider mock', {
  replies: {
    execute: { files: { '1.txt': '41\n' } },
    'repair-1': { files: { '1.txt': '42\n' } },
    'review-1': { text: '{"verdict": "pass", "reasons": []}' },
  },
});

// U2 is open and red, with a proposal in the tree, and an agent has begun a conversation.
step(2, 'second.sh');
b3ubot('run U2 --yes --provider mock --max-repairs 0', {
  replies: { execute: { files: { '2.txt': '41\n' } } },
  exits: 1,
});
b3ubot('hook prompt', { input: JSON.stringify({ session_id: 'one', prompt: 'go on' }) });

rmSync(fixture, { recursive: true, force: true });
cpSync(root, join(fixture, 'project'), { recursive: true, filter: (path) => path !== join(root, '.git') });
cpSync(home, join(fixture, 'home'), {
  recursive: true,
  filter: (path) => !LEFT_OUT.test(relative(home, path)),
});
rmSync(folder, { recursive: true });
