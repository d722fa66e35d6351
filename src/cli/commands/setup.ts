import { type Command, Option } from 'commander';
import { UsageError } from '../../core/errors.ts';
import type { Session } from '../../session/session.ts';
import { describe, unitCommand } from '../command.ts';
import type { Answer } from '../output.ts';

const INIT = {
  name: 'init',
  summary: 'Write b3ubot.yaml from what is detected',
  description:
    'Writes a short b3ubot.yaml that names the detected checks. A config is optional, and one that is there is never overwritten.',
  examples: ['b3ubot init', 'b3ubot init --ci github'],
} as const;

export function init(): Command {
  return describe(INIT)
    .argument('[workspace]', 'a folder of the project (default: the current one)')
    .addOption(
      new Option('--ci <system>', 'also write a workflow that runs the gates on each pull request').choices([
        'github',
      ]),
    )
    .addOption(
      new Option(
        '--package <url>',
        'the git URL or tarball from which that workflow installs b3ubot',
      ).implies({ ci: 'github' }),
    )
    .option('--backlog', "with --ci: write the workflow that runs the ledger's units instead")
    .action(
      async (
        folder: string | undefined,
        options: { json?: boolean; ci?: string; package?: string; backlog?: boolean },
      ) => {
        if (options.backlog && !options.ci)
          throw new UsageError('--backlog needs --ci', 'b3ubot init --ci github --backlog');
        const write = options.backlog ? writeBacklogWorkflow : writeWorkflow;
        const { inSession } = await import('../invoke.ts');
        const words = [`${folder ?? '.'}/`];
        await inSession({ words, options, lockAs: 'init' }, (session) =>
          options.ci ? write(session, options.package) : writeConfig(session),
        );
      },
    );
}

async function writeConfig(session: Session): Promise<Answer> {
  const { initJson } = await import('../json.ts');
  const { initText } = await import('../terminal/setup-text.ts');
  const done = await (await import('../../setup/init.ts')).init(session);
  return { outcome: 'green', json: initJson(done), text: (style) => initText(style, done) };
}

async function writeWorkflow(session: Session, packageUrl?: string): Promise<Answer> {
  const { ciInitText } = await import('../terminal/setup-text.ts');
  const done = await (await import('../../setup/github-workflow.ts')).initGitHub(session, packageUrl);
  const json = { ...done, config: done.config?.file ?? null };
  return { outcome: 'green', json, text: (style) => ciInitText(style, done) };
}

async function writeBacklogWorkflow(session: Session, packageUrl?: string): Promise<Answer> {
  const { answerOf } = await import('../answers.ts');
  const done = await (await import('../../setup/backlog-workflow.ts')).initBacklogWorkflow(
    session,
    packageUrl,
  );
  const secrets =
    done.secrets.length > 0
      ? `, which takes these from the repository's secrets: ${done.secrets.join(', ')}`
      : '';
  return {
    ...answerOf({ outcome: 'green', message: `wrote ${done.workflow}${secrets}`, next: done.next }),
    json: done,
  };
}

const DOCTOR = {
  name: 'doctor',
  summary: 'Say what would run, and what is missing',
  description:
    'Lists each gate with the program that would run it, the variables that are withheld from checks, and the providers that can be used here. No check runs. Exits 4 if a gate or the chosen provider cannot run.',
  examples: ['b3ubot doctor', 'b3ubot doctor --provider claude --try', 'b3ubot doctor --json'],
  flags: ['provider'],
} as const;

export function doctor(): Command {
  return unitCommand<{ try?: boolean }>(DOCTOR, async (session, own) => {
    if (own.try) return tryProvider(session);
    const { diagnosisJson } = await import('../json.ts');
    const { diagnosisText } = await import('../terminal/setup-text.ts');
    const diagnosis = await (await import('../../setup/doctor.ts')).doctor(session);
    return {
      outcome: diagnosis.outcome,
      json: diagnosisJson(diagnosis),
      text: (style) => diagnosisText(style, diagnosis),
    };
  }).option('--try', 'make one small real call to the provider, in a throwaway project');
}

async function tryProvider(session: Session): Promise<Answer> {
  const { trialText } = await import('../terminal/setup-text.ts');
  const trial = await (await import('../../setup/provider-trial.ts')).tryProvider(session);
  return { outcome: trial.outcome, json: trial, text: (style) => trialText(style, trial) };
}

const DEMO = {
  name: 'demo',
  summary: 'Watch the whole loop on a small project, offline',
  description:
    'Takes a small bundled project from a goal through a red gate and a repair to green, in a temporary folder. The engine and the tests are real; the provider is scripted.',
  examples: ['b3ubot demo'],
} as const;

export function demo(): Command {
  return describe(DEMO).action(async (options: { json?: boolean }) => {
    const { answerOf } = await import('../answers.ts');
    const { atTerminal } = await import('../invoke.ts');
    const workflow = await import('../../setup/demo.ts');
    await atTerminal({ ...options, yes: true }, async (ports) => answerOf(await workflow.demo(ports)));
  });
}
