import { Argument, Command, InvalidArgumentError } from 'commander';
import type { LedgerRow } from '../../model/ledger.ts';
import { STATES, type State } from '../../model/states.ts';
import type * as Ledger from '../../workflow/ledger.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { describe } from '../command.ts';

interface Flags {
  json?: boolean;
  goal?: string;
  workspace?: string;
}

type Edit = (workflow: typeof Ledger, workspace: Workspace) => LedgerRow;

export function ledger(): Command {
  const list = subcommand('list', 'List the rows', 'list')
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .action((workspace: string | undefined, flags: Flags) => act({ workspace, ...flags }));
  const add = subcommand(
    'add',
    'Add a unit; `b3ubot run UNIT` then takes its goal from here',
    'add U2 "cache the index"',
  )
    .argument('<unit>')
    .argument('[goal]')
    .option('-m, --goal <text>', 'the goal')
    .action((unit: string, goal: string | undefined, flags: Flags) =>
      act(flags, (workflow, workspace) => workflow.addLedgerRow(workspace, unit, goal ?? flags.goal ?? '')),
    );
  const transition = subcommand('transition', "Change a row's state", 'transition U2 RATIFIED')
    .argument('<unit>')
    .addArgument(new Argument('<state>', STATES.join(', ')).argParser(stateNamed))
    .action((unit: string, state: State, flags: Flags) =>
      act(flags, (workflow, workspace) => workflow.moveLedgerRow(workspace, unit, state)),
    );
  const close = subcommand('close', 'Close the row of work that was done without a step', 'close U2')
    .argument('<unit>')
    .action((unit: string, flags: Flags) =>
      act(flags, (workflow, workspace) => workflow.moveLedgerRow(workspace, unit, 'CLOSED')),
    );
  return new Command('ledger')
    .summary('Read and edit the table of units in end_to_end.md')
    .description(
      'The ledger is a Markdown table in end_to_end.md. An edit changes one row, and no other byte.',
    )
    .addCommand(list, { isDefault: true })
    .addCommand(add)
    .addCommand(transition)
    .addCommand(close);
}

function subcommand(name: string, summary: string, example: string): Command {
  const command = describe({
    name,
    summary,
    description: `${summary}.`,
    examples: [`b3ubot ledger ${example}`],
  });
  return command.option('-C, --workspace <folder>', 'a folder of the project (default: the current one)');
}

function stateNamed(text: string): State {
  const state = STATES.find((each) => each === text.toUpperCase());
  if (state) return state;
  throw new InvalidArgumentError(`The states are ${STATES.join(', ')}.`);
}

async function act(options: Flags, edit?: Edit): Promise<void> {
  const { inSession } = await import('../invoke.ts');
  const { ledgerText } = await import('../../ui/terminal/records-text.ts');
  const workflow = await import('../../workflow/ledger.ts');
  const words = options.workspace === undefined ? [] : [`${options.workspace}/`];
  await inSession({ words, options, lockAs: edit && 'ledger' }, async ({ workspace }) => {
    const rows = edit ? [edit(workflow, workspace)] : (workflow.readLedger(workspace).rows ?? []);
    return { outcome: 'green', json: { rows }, text: (style) => ledgerText(style, rows) };
  });
}
