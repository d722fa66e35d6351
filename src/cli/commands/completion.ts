import { Argument, Command } from 'commander';
import { describe } from '../command.ts';

const COMPLETION = {
  name: 'completion',
  summary: 'Print the script that completes commands and flags in your shell',
  description: "Prints a completion script. Load it from your shell's start-up file, as in the examples.",
  examples: [
    'eval "$(b3ubot completion bash)"   # in ~/.bashrc',
    'eval "$(b3ubot completion zsh)"    # in ~/.zshrc, after compinit',
    'b3ubot completion fish | source    # in ~/.config/fish/config.fish',
  ],
} as const;

export function completion(): Command {
  const command = describe(COMPLETION)
    .usage('[options] <shell>')
    .addArgument(new Argument('<shell>', 'the shell that you use').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: string, options: { json?: boolean }) => {
      const { readPackageFile } = await import('../../os/files.ts');
      const { atTerminal } = await import('../invoke.ts');
      const script = readPackageFile(`assets/completion/${shell}`).trimEnd();
      await atTerminal(options, async () => ({ outcome: 'green', json: { script }, text: () => script }));
    });
  // What those scripts call at each press of Tab.
  const ask = new Command('candidates').argument('[words...]').action((words: string[]) => {
    for (const word of candidates(command.parent ?? command, words)) process.stdout.write(`${word}\n`);
  });
  return command.addCommand(ask, { hidden: true });
}

/** What the last of `words` could become. With nothing to offer, the shell falls back on file names. */
export function candidates(program: Command, words: readonly string[]): string[] {
  const typed = words.slice(0, -1);
  const current = words.at(-1) ?? '';
  const command = typed.reduce(
    (parent, word) => parent.commands.find((child) => child.name() === word) ?? parent,
    program,
  );
  return offered(command, typed.at(-1), current).filter((word) => word.startsWith(current));
}

function offered(command: Command, previous: string | undefined, current: string): readonly string[] {
  const help = command.createHelp();
  const wantsValue = command.options.find(
    ({ required, long, short }) => required && previous !== undefined && [long, short].includes(previous),
  );
  if (wantsValue) return wantsValue.argChoices ?? [];
  if (current.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  return [
    ...help.visibleCommands(command).map((child) => child.name()),
    ...command.registeredArguments.flatMap(({ argChoices }) => argChoices ?? []),
  ];
}
