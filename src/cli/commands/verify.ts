import { dirname } from 'node:path';
import type { Command } from 'commander';
import { describe, unitCommand, wantsIsolation } from '../command.ts';
import { notBlank, PASS_FLAGS } from '../flags.ts';

const VERIFY = {
  name: 'verify',
  summary: 'Run the checks, and have a red one repaired',
  description:
    "Runs the project's checks (its gates) on the working tree. If one fails and a provider is named, it asks for a repair, shows you the diff, and runs them again. With no unit of work open, your uncommitted change is the work, and nothing is added to your tree.",
  examples: ['b3ubot verify --yes', 'b3ubot verify --provider claude --max-repairs 1'],
  flags: ['yes', 'provider', 'waitForLimit', 'maxRepairs', 'isolate', 'noIsolate', ...PASS_FLAGS],
  writes: true,
} as const;

export function verify(): Command {
  return unitCommand(VERIFY, async (session) => {
    const { judgedAnswer } = await import('../answers.ts');
    const { currentUnit } = await import('../../units/find-unit.ts');
    const { namedUnit } = await import('../../verify/target.ts');
    const { requireLegal } = await import('../../core/states.ts');
    const unit = currentUnit(session);
    const named = namedUnit({ unit });
    // An illegal command reads nothing, not even the config.
    if (named) requireLegal('verify', named);
    const verify = (await wantsIsolation(session))
      ? (await import('../../queue/isolate.ts')).verifyIsolated
      : (await import('../../units/verify.ts')).verify;
    return judgedAnswer(session, await verify(session, unit));
  });
}

const CHECK = {
  name: 'check',
  summary: 'Run the checks once, and change nothing',
  description:
    'One pass of the gates on the working tree: no model, no prompt and no change of state. Only the checks and tests that read something that has changed are run again. For CI, hooks and a quick look.',
  examples: [
    'b3ubot check',
    'b3ubot check --base origin/main --json',
    'b3ubot check --staged',
    'b3ubot check --why',
  ],
  flags: [...PASS_FLAGS, 'acceptedIn', 'staged', 'why'],
} as const;

export function check(): Command {
  return unitCommand(CHECK, async (session) => {
    const { judgedAnswer } = await import('../answers.ts');
    const { currentUnit } = await import('../../units/find-unit.ts');
    const { resolveTarget } = await import('../../units/target.ts');
    const { check } = await import('../../verify/check.ts');
    return judgedAnswer(session, await check(session, await resolveTarget(session, currentUnit(session))));
  });
}

const ACCEPT = {
  name: 'accept',
  summary: 'Accept that tests were changed or removed on purpose',
  description:
    'Accepts the test changes that the last pass called weakened. The acceptance is recorded, and holds for those tests with those edits.',
  examples: ['b3ubot accept && b3ubot verify', 'b3ubot accept -m "totals now round up"'],
  flags: ['base', 'staged'],
  writes: true,
} as const;

export function accept(): Command {
  return unitCommand<{ reason?: string }>(ACCEPT, async (session, { reason }) => {
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../units/accept.ts');
    return answerOf(await workflow.accept(session, reason));
  }).option('-m, --reason <text>', 'say why, in a file that you commit and CI shows', notBlank);
}

const UNDO = {
  name: 'undo',
  summary: 'Put back what the last applied proposal changed',
  description:
    'Takes the last applied proposal out of the working tree. If you have edited one of its files since, nothing is changed.',
  examples: ['b3ubot undo', 'b3ubot undo --all'],
  writes: true,
} as const;

export function undo(): Command {
  return unitCommand<{ all?: boolean }>(UNDO, async (session, own) => {
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../units/undo.ts');
    return answerOf(await workflow.undo(session, own));
  }).option('--all', 'undo every proposal of the unit');
}

const GATES = {
  name: 'gates',
  summary: 'List the gates without running them',
  description:
    'Lists the gates (the checks that decide whether work is done) of a step file. With no file: those of the open unit, else of b3ubot.yaml, else the detected ones.',
  examples: ['b3ubot gates', 'b3ubot gates steps/step.1.txt --json'],
} as const;

export function gates(): Command {
  return describe(GATES)
    .argument('[file]', 'a step file, a unit or a workspace')
    .action(async (word: string | undefined, options: { json?: boolean }) => {
      const { inSession } = await import('../invoke.ts');
      const { gateListJson } = await import('../json.ts');
      const { gateListText } = await import('../terminal/status-text.ts');
      const { listGates, stepFileNamed } = await import('../../units/gates.ts');
      const file = word === undefined ? undefined : stepFileNamed(word);
      const words = file ? [`${dirname(file).replace(/\/steps$/, '')}/`] : word === undefined ? [] : [word];
      await inSession({ words, options }, async (session) => {
        const list = await listGates(session, file);
        return { outcome: 'green', json: gateListJson(list), text: (style) => gateListText(style, list) };
      });
    });
}
