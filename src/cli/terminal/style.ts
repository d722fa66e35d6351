import { Chalk, type ChalkInstance } from 'chalk';
import { visible } from '../../core/text.ts';
import type { Outcome, Verdict } from '../../core/verdict.ts';

export type Style = ChalkInstance;

export function styleFor(isTerminal: boolean, env: NodeJS.ProcessEnv): Style {
  return new Chalk({ level: isTerminal && !env.NO_COLOR && env.TERM !== 'dumb' ? 1 : 0 });
}

export const PLAIN: Style = new Chalk({ level: 0 });

const COLOURS = {
  pass: 'green',
  green: 'green',
  fail: 'red',
  red: 'red',
  error: 'magenta',
  timeout: 'magenta',
  refused: 'red',
  weakened: 'yellow',
  inherited: 'yellow',
  flaky: 'yellow',
  needs_person: 'yellow',
} as const;

export function resultColour(style: Style, result: Verdict | Outcome | null): Style {
  return result === null ? style.dim : style[COLOURS[result]];
}

/** Outside text on one line, with nothing in it that a terminal would obey. */
export function line(text: string): string {
  return visible(text).replaceAll('\n', '\\n');
}

/** Outside text of any length, set in from the margin so that it cannot pass for b3ubot's own. */
export function indented(text: string, margin: string): string {
  return visible(text).replace(/^/gm, margin).replace(/ +$/gm, '');
}
