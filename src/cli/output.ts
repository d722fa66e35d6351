import { EXIT_CODES } from '../model/verdict.ts';
import type { Stream } from '../ui/terminal/screen.ts';
import type { Style } from '../ui/terminal/style.ts';
import type { Answer } from './command.ts';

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
