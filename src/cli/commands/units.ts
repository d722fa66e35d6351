import { type Command, Option } from 'commander';
import type { BacklogFlags } from '../backlog.ts';
import { unitCommand, wantsIsolation } from '../command.ts';
import { notBlank, wholeNumber } from '../flags.ts';

const RUN = {
  name: 'run',
  summary: 'Take a goal all the way: draft, ratify, execute, verify, close',
  description:
    'Does every stage in a row, and stops only for you: to ratify the plan, to approve each diff, or when a gate stays red. Run again, it goes on from wherever the unit stands.',
  examples: [
    'b3ubot run -m "median of an even-length list" --provider claude',
    'b3ubot run U1 --yes',
    'b3ubot run --all --parallel 4 --onto backlog --yes',
  ],
  flags: [
    'goal',
    'yes',
    'provider',
    'waitForLimit',
    'maxRepairs',
    'jobs',
    'noCache',
    'inherited',
    'acceptTestChanges',
    'prove',
    'isolate',
    'noIsolate',
  ],
  // A backlog leaves the person's tree to them.
  writes: (own: BacklogFlags) => !isBacklog(own),
} as const;

function isBacklog(own: BacklogFlags): boolean {
  return [own.all, own.onto, own.parallel, own.list, own.export, own.import].some(
    (flag) => flag !== undefined,
  );
}

export function run(): Command {
  return unitCommand<BacklogFlags>(RUN, async (session, own) => {
    if (isBacklog(own)) return (await import('../backlog.ts')).answerBacklog(session, own);
    const { judgedAnswer } = await import('../answers.ts');
    const run = (await wantsIsolation(session))
      ? (await import('../../queue/isolate.ts')).runIsolated
      : (await import('../../units/run.ts')).run;
    return judgedAnswer(session, await run(session, { adopt: own.adopt }));
  })
    .option('--adopt', 'take the changes that you made by hand as the work')
    .option('--all', 'run every open unit, each in a private worktree')
    .option(
      '--onto <branch>',
      'land each unit as one commit on this branch, and leave your tree alone',
      notBlank,
    )
    .option('--parallel <n>', 'with --onto: work on this many units side by side', wholeNumber(1))
    .option('--list', 'with --onto: say which units are ready, and run none')
    .option('--export <folder>', 'with --onto: write verified work there, and do not land it', notBlank)
    .option('--import <folder>', 'with --onto: take up the work that --export wrote', notBlank);
}

const DRAFT = {
  name: 'draft',
  summary: 'Write the plan for a unit of work, from a goal',
  description:
    'Starts a unit of work (one planned change) by writing its step file, steps/step.N.txt: what it delivers, and the gates that decide whether it is done. The provider writes it; with none, you get a skeleton to fill in.',
  examples: ['b3ubot draft -m "median of an even-length list" --provider claude', 'b3ubot draft --amend'],
  flags: ['goal', 'provider', 'waitForLimit'],
  writes: true,
} as const;

export function draft(): Command {
  return unitCommand<{ amend?: boolean; split?: boolean }>(DRAFT, async (session, own) => {
    const { answerOf } = await import('../answers.ts');
    if (own.split) {
      const { units, ...result } = await (await import('../../queue/split.ts')).split(session);
      const answer = answerOf(result);
      return { ...answer, json: { ...answer.json, units } };
    }
    const workflow = await import('../../units/draft.ts');
    return answerOf(await workflow.draft(session, own));
  })
    .option('--amend', 'reopen a ratified plan; with -m, the provider revises it')
    .addOption(
      new Option('--split', 'have a large goal split into several units of the ledger').conflicts('amend'),
    );
}

const RATIFY = {
  name: 'ratify',
  summary: 'Approve the plan, and freeze it',
  description:
    'To ratify is to approve a plan. It shows the step file and its open questions, freezes it, takes the working tree as the base that the work is judged against, and tries the gates there. What is red already becomes the target.',
  examples: ['b3ubot ratify', 'b3ubot ratify U1 --yes --inherited allow'],
  flags: ['yes', 'inherited', 'jobs', 'noCache'],
  writes: true,
} as const;

export function ratify(): Command {
  return unitCommand(RATIFY, async (session) => {
    const { answerOf } = await import('../answers.ts');
    const { requireUnit, startableUnit } = await import('../../units/find-unit.ts');
    const workflow = await import('../../units/ratify.ts');
    return answerOf(await workflow.ratify(session, requireUnit(startableUnit(session))));
  });
}

const EXECUTE = {
  name: 'execute',
  summary: 'Have the provider make the change, and approve its diff',
  description:
    'Asks the provider for the change that the ratified plan describes, shows you the whole diff, and writes all of it or none. Run again after a halt, it goes on where it stopped.',
  examples: ['b3ubot execute --provider claude', 'b3ubot execute --adopt'],
  flags: ['yes', 'provider', 'waitForLimit'],
  writes: true,
} as const;

export function execute(): Command {
  return unitCommand<{ adopt?: boolean }>(EXECUTE, async (session, own) => {
    const { answerOf } = await import('../answers.ts');
    const { requireUnit, startableUnit } = await import('../../units/find-unit.ts');
    const workflow = await import('../../units/execute.ts');
    return answerOf(await workflow.execute(session, requireUnit(startableUnit(session)), own));
  }).option('--adopt', 'take the changes that you made by hand as the work');
}

const CLOSE = {
  name: 'close',
  summary: 'Write the retro, freeze the evidence, and stamp the step CLOSED',
  description:
    'Ends a verified unit. Its retro, its diff and its evidence are written beside the step, for you to commit. If the tree is no longer the one that was verified, nothing is written. After review comments, --reverify opens a closed unit again.',
  examples: ['b3ubot close', 'b3ubot close --reverify', 'b3ubot close --abandon --reason "no longer needed"'],
  writes: true,
} as const;

interface Own {
  abandon?: boolean;
  reverify?: boolean;
  reason?: string;
}

export function close(): Command {
  return unitCommand<Own>(CLOSE, async (session, { abandon, reverify, reason }) => {
    const { answerOf } = await import('../answers.ts');
    const { requireUnit, startableUnit } = await import('../../units/find-unit.ts');
    const workflow = await import('../../units/close.ts');
    const unit = requireUnit(startableUnit(session));
    const end = abandon ? workflow.abandon : reverify ? workflow.reverify : workflow.close;
    return answerOf(await end(session, unit, reason));
  })
    .option('--abandon', 'give the unit up, in any open state; the working tree stays as it is')
    .addOption(
      new Option('--reverify', 'go back to VERIFYING, after the tree has changed').conflicts('abandon'),
    )
    .option('--reason <text>', 'why, for the record');
}
