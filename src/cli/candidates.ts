import type { Command } from 'commander';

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
