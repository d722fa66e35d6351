import type { Interface } from 'node:readline';
import { visible } from '../../core/text.ts';
import { openInEditor } from '../../os/programs.ts';
import type { Prompter } from '../../session/events.ts';
import { readDecision } from './decision.ts';
import type { Screen } from './screen.ts';
import { line } from './style.ts';

const END_OF_PASTE = 'END';
const YES = /^y(es)?$/i;
const NO = /^(no?)?$/i;
const HOLDS: Record<string, boolean | undefined> = { y: true, n: false, '-': undefined };

/** The person at the keyboard. The end of input says no to everything. */
export function createPrompter(
  screen: Screen,
  input: NodeJS.ReadableStream,
  signal: AbortSignal,
  shell: NodeJS.ProcessEnv,
): Prompter {
  const { style } = screen;
  let reader: { lines: AsyncIterator<string>; source: Interface } | undefined;

  async function ask(question: string): Promise<string | undefined> {
    signal.throwIfAborted();
    screen.prompt(question);
    if (!reader) {
      const { createInterface } = await import('node:readline');
      // The terminal does the line editing, so Ctrl-C stays a signal.
      const source = createInterface({ input, terminal: false, signal });
      reader = { source, lines: source[Symbol.asyncIterator]() };
    }
    input.resume();
    const { value, done } = await reader.lines.next();
    input.pause();
    signal.throwIfAborted();
    return done ? undefined : value;
  }

  async function choose<T>(question: string, choices: readonly [RegExp, T][], atEnd: T): Promise<T> {
    for (;;) {
      const answer = await ask(style.bold(question));
      if (answer === undefined) return atEnd;
      const chosen = choices.find(([form]) => form.test(answer.trim()));
      if (chosen) return chosen[1];
    }
  }

  const confirm = (question: string): Promise<boolean> =>
    choose(
      `${line(question)}? [y/N] `,
      [
        [YES, true],
        [NO, false],
      ],
      false,
    );

  return {
    confirm,

    async ratify(unit, questions) {
      const question = `Ratify ${unit}, which approves this plan and freezes it`;
      const answers = new Map<string, string>();
      if (questions.length === 0) return (await confirm(question)) ? answers : undefined;
      const choice = await choose(
        `[y] takes the leans, and [a] lets you answer the questions first.\n${line(question)}? [y/a/N] `,
        [
          [YES, 'leans'],
          [/^a(nswers?)?$/i, 'own'],
          [NO, 'no'],
        ],
        'no',
      );
      for (const { id, text, lean } of choice === 'own' ? questions : []) {
        screen.say(`${style.bold(line(id))} ${line(text)}${lean ? `\n  LEAN: ${line(lean)}` : ''}`);
        const typed = await ask(lean ? '  Enter accepts the lean, or type your answer: ' : '  Your answer: ');
        if (typed === undefined) return undefined;
        if (typed.trim()) answers.set(id, typed.trim());
      }
      return choice === 'no' ? undefined : answers;
    },

    async decide(offer) {
      for (;;) {
        const decision = await readDecision(offer, (question) => ask(style.bold(question)));
        if (typeof decision === 'object') return decision;
        if (decision) screen.say(line(decision));
      }
    },

    edit(folder, files) {
      screen.rest();
      openInEditor(folder, files, shell);
    },

    async judge(gates) {
      screen.say(style.bold('No machine can run these narrative gates, so they are yours to judge:'));
      for (const { id, text } of gates) screen.say(`  ${line(id)}  ${line(text)}`);
      const question =
        gates.length === 1
          ? 'Does it hold? [y] yes, [n] no, Enter to leave it unanswered: '
          : 'Do they hold? [y] all, [n] none, one for each as in "y n -", Enter to leave them unanswered: ';
      for (;;) {
        const typed = ((await ask(style.bold(question))) ?? '')
          .toLowerCase()
          .replace(/yes|no/g, (word) => word.charAt(0));
        const marks = [...typed.replace(/[\s,]/g, '')];
        if (marks.every((mark) => mark in HOLDS) && [0, 1, gates.length].includes(marks.length))
          return gates.map((_, at) => HOLDS[marks[at] ?? marks[0] ?? '-']);
      }
    },

    async relay(prompt) {
      screen.say(
        `${style.bold('----- copy from here -----')}\n${visible(prompt)}\n${style.bold('----- to here -----')}`,
      );
      screen.say(`Paste the reply, then type ${END_OF_PASTE} on a line of its own.`);
      const lines: string[] = [];
      for (
        let text = await ask('');
        text !== undefined && text.trimEnd() !== END_OF_PASTE;
        text = await ask('')
      )
        lines.push(text);
      return lines.join('\n');
    },
  };
}
