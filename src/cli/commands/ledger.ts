import { Command } from 'commander';
import { UsageError } from '../../core/errors.ts';
import { STATES, type State } from '../../core/states.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { LedgerRow } from '../../units/ledger/rows.ts';
import { describe } from '../command.ts';
import { FLAGS } from '../flags.ts';

interface Flags {
  json?: boolean;
  goal?: string;
  after?: string[];
}

type Edit = (workspace: Workspace) => LedgerRow;

export function ledger(): Command {
  return new Command('ledger')
    .summary('Read and edit the table of units in end_to_end.md')
    .description(
      'The ledger is a Markdown table in end_to_end.md. An edit changes one row, and no other byte.',
    )
    .configureHelp({
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options] ', '')}`,
    })
    .addCommand(list(), { isDefault: true })
    .addCommand(add())
    .addCommand(transition())
    .addCommand(close());
}

function list(): Command {
  return subcommand('list', 'List the rows', 'list')
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .action((folder: string | undefined, flags: Flags) => act(folder, flags));
}

function add(): Command {
  return subcommand(
    'add',
    'Add a unit; `b3ubot run UNIT` takes its goal from here',
    'add U2 "cache the index"',
  )
    .usage('[options] [workspace] <unit> [goal]')
    .argument('<words...>')
    .addOption(FLAGS.goal())
    .option('--after <units...>', 'the units that must land before `run --all` starts this one')
    .action(async (words: string[], flags: Flags) => {
      const { addLedgerRow } = await import('../../units/ledger/ledger.ts');
      const { parseAfter } = await import('../../units/ledger/dependencies.ts');
      const wanted = flags.goal === undefined && words.length > 1 ? 2 : 1;
      const [folder, unit = '', goal = flags.goal ?? ''] = afterWorkspace('add', words, wanted);
      return act(folder, flags, (workspace) =>
        addLedgerRow(workspace, unit, goal, parseAfter(flags.after?.join(' '))),
      );
    });
}

function transition(): Command {
  return subcommand('transition', "Change a row's state", 'transition U2 RATIFIED')
    .usage('[options] [workspace] <unit> <state>')
    .argument('<words...>')
    .action((words: string[], flags: Flags) => {
      const [folder, unit = '', name = ''] = afterWorkspace('transition', words, 2);
      return move(folder, flags, unit, stateNamed(name));
    });
}

function close(): Command {
  return subcommand('close', 'Close the row of work that was done without a step', 'close U2')
    .usage('[options] [workspace] <unit>')
    .argument('<words...>')
    .action((words: string[], flags: Flags) => {
      const [folder, unit = ''] = afterWorkspace('close', words, 1);
      return move(folder, flags, unit, 'CLOSED');
    });
}

function subcommand(name: string, summary: string, example: string): Command {
  return describe({ name, summary, description: `${summary}.`, examples: [`b3ubot ledger ${example}`] });
}

/** As in every command the workspace comes first and may be left out, which commander cannot express. */
function afterWorkspace(name: string, words: readonly string[], wanted: number): (string | undefined)[] {
  if (words.length === wanted) return [undefined, ...words];
  if (words.length === wanted + 1) return [...words];
  const cause = words.length < wanted ? 'too few words' : 'too many words (quote a goal that has spaces)';
  throw new UsageError(`\`ledger ${name}\` was given ${cause}`, `b3ubot ledger ${name} --help`);
}

function stateNamed(name: string): State {
  const state = STATES.find((each) => each === name.toUpperCase());
  if (state) return state;
  throw new UsageError(`${name} is no state. The states are ${STATES.join(', ')}`, 'b3ubot ledger list');
}

async function move(folder: string | undefined, flags: Flags, unit: string, to: State): Promise<void> {
  const { moveLedgerRow } = await import('../../units/ledger/ledger.ts');
  await act(folder, flags, (workspace) => moveLedgerRow(workspace, unit, to));
}

async function act(folder: string | undefined, options: Flags, edit?: Edit): Promise<void> {
  const { inSession } = await import('../invoke.ts');
  const { ledgerText } = await import('../terminal/records-text.ts');
  const { readCurrentRows } = await import('../../units/ledger/ledger.ts');
  const words = [`${folder ?? '.'}/`];
  await inSession({ words, options, lockAs: edit && 'ledger' }, async ({ workspace }) => {
    const rows = edit ? [edit(workspace)] : readCurrentRows(workspace);
    return { outcome: 'green', json: { rows }, text: (style) => ledgerText(style, rows) };
  });
}
