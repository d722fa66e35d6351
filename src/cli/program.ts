import { Command } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { completion } from './commands/completion.ts';
import { hook } from './commands/hook.ts';
import { ledger } from './commands/ledger.ts';
import { audit, log, status } from './commands/records.ts';
import { report } from './commands/report.ts';
import { restore } from './commands/restore.ts';
import { done, findings, next, review } from './commands/review.ts';
import { demo, doctor, init } from './commands/setup.ts';
import { close, draft, execute, ratify, run } from './commands/units.ts';
import { accept, check, gates, undo, verify } from './commands/verify.ts';

const GROUPS: Record<string, Record<string, () => Command>> = {
  'In any repository:': { verify, check, accept, undo, restore, gates, demo },
  'Setting up:': { init, doctor, hook },
  'A planned unit of work, from goal to closed:': { run, draft, ratify, execute, close },
  'Review, and agents that drive themselves:': { review, findings, next, done },
  'State and evidence:': { status, log, report, audit, ledger },
  'Help:': { completion },
};

const ABOUT = `Any agent proposes the change, you approve the diff, and only the project's own checks call it done.

A gate is one such check: a test suite, a linter, a script. A unit of work is one planned change, described in a step file. Neither needs any set-up to begin with: try \`b3ubot verify --yes\`.`;

const EXIT_CODES = '\nExit codes: 0 green, 1 red, 2 refused, 3 needs a person, 4 could not run.';

/** With the name of a command, a program of that one alone, which is quicker to build. */
export function createProgram(wanted?: string): Command {
  const program = new Command('b3ubot')
    .description(ABOUT)
    .version(manifest.version)
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', EXIT_CODES);
  const all = Object.entries(GROUPS).flatMap(([heading, commands]) =>
    Object.entries(commands).map(([name, create]) => ({ heading, name, create })),
  );
  // Completion offers every command.
  const named = all.filter(({ name }) => name === wanted && name !== 'completion');
  for (const { heading, create } of named.length > 0 ? named : all)
    program.addCommand(create().helpGroup(heading));
  return throwingOnMisuse(
    program.commandsGroup('Help:').helpCommand('help [command]', 'Show the help of a command'),
  );
}

/** A usage error is a refusal like any other, which `main` prints. */
function throwingOnMisuse(command: Command): Command {
  for (const child of command.commands) throwingOnMisuse(child);
  return command.exitOverride().configureOutput({ outputError: () => undefined });
}
