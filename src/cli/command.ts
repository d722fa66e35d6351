import { type Argument, Command } from 'commander';
import { UsageError } from '../core/errors.ts';
import type { Options } from '../session/events.ts';
import type { Session } from '../session/session.ts';
import { FLAGS, type FlagName } from './flags.ts';
import type { Answer } from './output.ts';

export interface Manual {
  name: string;
  /** One line, for the list of commands. */
  summary: string;
  description: string;
  examples: readonly string[];
  flags?: readonly FlagName[];
}

/** Harmless where they mean nothing, so that a script may pass them to every command. */
const TOLERATED: readonly FlagName[] = ['yes', 'provider', 'waitForLimit', 'maxRepairs'];

export function describe({ name, summary, description, examples, flags = [] }: Manual): Command {
  const command = new Command(name).summary(summary).description(description);
  for (const flag of [...flags, 'json'] as const) command.addOption(FLAGS[flag]());
  for (const flag of TOLERATED.filter((each) => !flags.includes(each)))
    command.addOption(FLAGS[flag]().hideHelp());
  return command.addHelpText('after', `\nExamples:\n${examples.map((example) => `  ${example}`).join('\n')}`);
}

/**
 * A command that takes `[workspace] [unit]`. `act` imports its workflow when it runs, so that starting
 * one command does not load the others. One that `writes` holds the workspace's lock meanwhile.
 * An `operand` comes before the two.
 */
export function unitCommand<Own = object>(
  manual: Manual & { writes?: boolean | ((own: Own) => boolean); operand?: Argument },
  act: (session: Session, own: Own, operand: string) => Promise<Answer>,
): Command {
  const command = describe(manual);
  if (manual.operand) command.addArgument(manual.operand);
  return command
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .argument('[unit]', 'a unit of work, such as U1 (default: the one open on this branch)')
    .action(async () => {
      const { inSession } = await import('./invoke.ts');
      const options = command.opts() as Options & Own;
      const words = [...command.args];
      const operand = (manual.operand && words.shift()) ?? '';
      const writes = typeof manual.writes === 'function' ? manual.writes(options) : manual.writes;
      await inSession({ words, options, lockAs: writes ? manual.name : undefined }, (session) =>
        act(session, options, operand),
      );
    });
}

export async function wantsIsolation({ options, workspace }: Session): Promise<boolean> {
  if (options.isolate !== undefined) return options.isolate;
  try {
    return (await import('../session/config.ts')).readConfig(workspace).isolate === true;
  } catch (error) {
    // The workflow refuses such a config itself, unless it is a proposal's and does not count.
    if (error instanceof UsageError) return false;
    throw error;
  }
}
