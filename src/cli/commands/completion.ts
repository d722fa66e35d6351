import { Argument, Command } from 'commander';
import { candidates } from '../candidates.ts';
import { describe } from '../command.ts';

const MANUAL = {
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
  const command = describe(MANUAL)
    .usage('[options] <shell>')
    .addArgument(new Argument('<shell>', 'the shell that you use').choices(['bash', 'zsh', 'fish']))
    .action(async (shell: string, options: { json?: boolean }) => {
      const { readPackageFile } = await import('../../system/assets.ts');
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
