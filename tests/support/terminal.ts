import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { shellWord } from '../../src/core/text.ts';
import { B3UBOT } from './project.ts';
import { needs } from './toolchains.ts';

/** Starts the built command in a real pseudo-terminal, on a tmux server of its own. */
export function atTerminal({ root, outside, env }, words, { rows = 200, env: more = {} } = {}) {
  needs('tmux');
  const socket = join(outside, `tmux-${Math.random().toString(36).slice(2, 8)}`);
  const options = { cwd: root, env: { ...env, LANG: 'C.UTF-8', ...more }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], options);
  const command = [process.execPath, B3UBOT, ...words.split(' ')].map(shellWord).join(' ');
  tmux(
    'new-session',
    '-d',
    '-x',
    '160',
    '-y',
    String(rows),
    'sh',
    '-c',
    `trap : INT; ${command}; echo "exit $?"; cat`,
  );
  onTestFinished(() => void tmux('kill-server'));

  const screen = (...flags) => tmux('capture-pane', '-p', '-J', '-S', '-', ...flags).trimEnd();
  const shows = (text) => expect.poll(screen, { timeout: 60_000 }).toMatch(text);
  return {
    screen,
    shows,
    press: (key) => void tmux('send-keys', key),
    /** Waits until the last line asks this, then types a line. */
    async answer(question, text) {
      await expect.poll(() => screen().split('\n').at(-1), { timeout: 60_000 }).toMatch(question);
      tmux('send-keys', '-l', '--', `${text}\n`);
    },
    async exitCode() {
      await shows(/exit \d+$/);
      return Number(/\d+$/.exec(screen())[0]);
    },
  };
}
