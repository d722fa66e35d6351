import { CommanderError } from 'commander';
import { UsageError } from '../core/errors.ts';
import { HOOKS } from '../hooks/agents.ts';
import { requirePlatform } from '../os/platform.ts';
import { createProgram } from './program.ts';

async function main(words: readonly string[]): Promise<void> {
  // An agent's hooks do without the streams, which are slow to load.
  const isAgentsHook = words[0] === 'hook' && HOOKS.some((hook) => hook === words[1]);
  // A reader that goes away, as `head` does, must not stop the work halfway.
  if (!isAgentsHook)
    for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined);
  const program = createProgram(words[0]);
  try {
    requirePlatform();
    await program.parseAsync(words.length > 0 ? words : ['--help'], { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const name = program.commands.find((command) => command.name() === words[0])?.name();
    const { reportError } = await import('./errors.ts');
    reportError(error instanceof CommanderError ? misuse(error, name) : error, words.includes('--json'));
  }
}

function misuse({ code, message }: CommanderError, command: string | undefined): UsageError {
  const cause =
    code === 'commander.help' ? 'a command is missing' : message.replace(/^error: /, '').replace('\n', ' ');
  return new UsageError(cause, `b3ubot ${command ? `${command} ` : ''}--help`);
}

void main(process.argv.slice(2));
