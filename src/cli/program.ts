import { Command, Help } from 'commander';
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

const FIRST_COMMANDS = { check, verify, hook, run, status, accept, report };

/** The help lists only their names, so that it fits one screen. */
const OTHER_COMMANDS: Record<string, Record<string, () => Command>> = {
  'Setting up': { init, doctor, gates, demo, completion },
  'Step by step': { draft, ratify, execute, close },
  'Taking back': { undo, restore },
  Review: { review, findings, next, done },
  Records: { log, audit, ledger },
};

const ABOUT = `Any agent proposes the change, you approve the diff, and only the project's own checks call it done. Start with \`b3ubot check\`: it needs no set-up.`;

const EXIT_CODES = 'Exit codes: 0 green, 1 red, 2 refused, 3 needs a person, 4 could not run.';

/** With the name of a command, a program of that one alone, which is quicker to build. */
export function createProgram(wanted?: string): Command {
  const program = new Command('b3ubot')
    .description(ABOUT)
    .version(manifest.version)
    .configureHelp({ subcommandTerm: (command) => command.name(), formatHelp: formatFirstScreen })
    .addHelpText('after', describeOthers);
  const all = [FIRST_COMMANDS, ...Object.values(OTHER_COMMANDS)].flatMap(Object.entries<() => Command>);
  // Completion offers every command.
  const named = all.filter(([name]) => name === wanted && name !== 'completion');
  for (const [, create] of named.length > 0 ? named : all) program.addCommand(create());
  return throwingOnMisuse(program.helpCommand('help [command]', 'Show the help of a command'));
}

/** Only the text leaves commands out: suggestions and completion know them all. */
function formatFirstScreen(program: Command, help: Help): string {
  const visibleCommands = (): Command[] =>
    program.commands.filter((command) => command.name() in FIRST_COMMANDS);
  return Help.prototype.formatHelp.call(
    help,
    program,
    Object.assign(Object.create(help), { visibleCommands }),
  );
}

function describeOthers(): string {
  const rows = Object.entries(OTHER_COMMANDS).map(
    ([title, commands]) => `  ${title.padEnd(13)}  ${Object.keys(commands).join(', ')}`,
  );
  return ['', 'More commands, each with its own `b3ubot help COMMAND`:', ...rows, EXIT_CODES].join('\n');
}

/** A usage error is a refusal like any other, which `main` prints. */
function throwingOnMisuse(command: Command): Command {
  for (const child of command.commands) throwingOnMisuse(child);
  return command.exitOverride().configureOutput({ outputError: () => undefined });
}
