import type { Outcome } from '../core/verdict.ts';
import { EXIT_CODES } from '../core/verdict.ts';
import type { Stream } from './terminal/screen.ts';
import type { Style } from './terminal/style.ts';

/** Sets the exit code and returns, since `process.exit` would drop what a pipe has yet to take. */
export function deliver(
  { outcome, json, text }: Answer,
  asJson: boolean,
  style: Style,
  stream: Stream,
): void {
  const said = text(style);
  if (said) stream.write(`${said}\n`);
  if (asJson) process.stdout.write(`${JSON.stringify({ schema: 1, outcome, ...json })}\n`);
  process.exitCode = EXIT_CODES[outcome];
}

/** How a command ended, for a program and for a person. */
export interface Answer {
  outcome: Outcome;
  json: object;
  text(style: Style): string;
}
