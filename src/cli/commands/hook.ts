import { Argument, Command, InvalidArgumentError } from 'commander';
import { HOOK_AGENTS, HOOKS, type Hook, type HookAgent } from '../../hooks/agents.ts';
import type { HookChange } from '../../hooks/install/install.ts';
import type { Options } from '../../session/events.ts';
import type { Session } from '../../session/session.ts';
import { describe } from '../command.ts';
import type { HookFlags } from '../hook-call.ts';

const INSTALL = {
  name: 'install',
  summary: "Put the hooks and the skill into an agent's project settings",
  description:
    "Adds three hooks to the agent's settings in this project, and the skill that teaches it the loop. Everything else in those settings stays. Run it again after the gates or their time limits change.",
  examples: ['b3ubot hook install claude', 'b3ubot hook install codex'],
} as const;

const UNINSTALL = {
  name: 'uninstall',
  summary: 'Take them out again',
  description: "Removes b3ubot's hooks and skill, and nothing else.",
  examples: ['b3ubot hook uninstall', 'b3ubot hook uninstall gemini'],
} as const;

const SUMMARIES: Record<Hook, string> = {
  prompt: 'For agents: pin the tree that the coming turn is judged against',
  stop: 'For agents: run the gates, and hold a turn that broke them',
  'pre-tool-use': "For agents: deny edits to evidence, a person's commands and unverified pushes",
};

const WORKSPACE = 'a folder of the project (default: the current one)';

export function hook(): Command {
  const command = new Command('hook')
    .summary('Keep a coding agent from stopping on red')
    .description(
      "Hooks run the project's checks whenever a coding agent wants to stop, and send it back with the failures.",
    )
    .addHelpText('after', '\nExamples:\n  b3ubot hook install claude')
    .addCommand(install())
    .addCommand(uninstall());
  for (const name of HOOKS) command.addCommand(forAgents(name));
  return command;
}

function install(): Command {
  return describe(INSTALL)
    .addArgument(agentArgument('<agent>', 'the coding agent'))
    .argument('[workspace]', WORKSPACE)
    .action(async (agent: HookAgent, workspace: string | undefined, options: Options) => {
      const { installHooks } = await import('../../hooks/install/install.ts');
      await change(workspace, options, (session) => installHooks(session, agent));
    });
}

function uninstall(): Command {
  return describe(UNINSTALL)
    .addArgument(agentArgument('[agent]', 'the coding agent; without one, all of them'))
    .argument('[workspace]', WORKSPACE)
    .action(async (agent: HookAgent | undefined, workspace: string | undefined, options: Options) => {
      const { uninstallHooks } = await import('../../hooks/install/install.ts');
      await change(workspace, options, (session) => uninstallHooks(session, agent));
    });
}

/** Takes an agent's name as people write it: `Claude`, `claude-code`, `Gemini CLI`. */
function agentArgument(name: string, description: string): Argument {
  return new Argument(name, description).choices(HOOK_AGENTS).argParser((typed) => {
    const bare = typed.toLowerCase().replace(/[-_ ]?(?:code|cli)$/, '');
    if (HOOK_AGENTS.some((agent) => agent === bare)) return bare;
    throw new InvalidArgumentError(`It must be one of ${HOOK_AGENTS.join(', ')}.`);
  });
}

async function change(
  workspace = '.',
  options: Options,
  act: (session: Session) => HookChange | Promise<HookChange>,
): Promise<void> {
  const { answerOf } = await import('../answers.ts');
  const { inSession } = await import('../invoke.ts');
  await inSession({ words: [`${workspace}/`], options }, async (session) => {
    const result = await act(session);
    const answer = answerOf(result);
    return { ...answer, json: { ...answer.json, files: result.files } };
  });
}

/** These exit 0 whatever they are given, since an agent reads exit 2 as a block. */
function forAgents(name: Hook): Command {
  const command = new Command(name)
    .summary(SUMMARIES[name])
    .description(`${SUMMARIES[name]}. It reads the agent's payload on stdin, and answers in JSON.`)
    .option('--agent [name]', `whose payload it is: ${HOOK_AGENTS.join(', ')}`, 'claude')
    .addHelpText('after', `\nExamples:\n  b3ubot hook ${name} --agent codex < payload.json`)
    .allowUnknownOption()
    .allowExcessArguments();
  if (name === 'stop') command.option('--deadline [seconds]', 'when to give the gates up, and say so');
  return command.action(async (flags: HookFlags) => {
    const { answerHook } = await import('../hook-call.ts');
    await answerHook(name, flags);
  });
}
