import { Argument, Command, Option } from 'commander';
import { UsageError } from '../../core/errors.ts';
import type { Finding } from '../../core/review.ts';
import type { ReviewFlags } from '../../review/review.ts';
import type { ReviewState } from '../../review/state.ts';
import type { Options } from '../../session/events.ts';
import type { Session } from '../../session/session.ts';
import { describe, unitCommand } from '../command.ts';
import { notBlank, wholeNumber } from '../flags.ts';
import type { Answer } from '../output.ts';

const REVIEW = {
  name: 'review',
  summary: 'Have a green change read by an independent reviewer',
  description:
    'Once the gates are green, a fresh, read-only call to the reviewer passes or rejects the change; with `review: full`, after it has taken the steps that are left. It edits nothing. `--provider` names the reviewer for this once. After three rejects it reviews no more until you direct it.',
  examples: ['b3ubot review --provider codex', 'b3ubot review --override "the flag is meant to be off"'],
  flags: ['provider', 'waitForLimit', 'base', 'inherited'],
  writes: true,
} as const;

export function review(): Command {
  const override = new Option('--override <reason>', 'let this tree past the review; the reason is recorded');
  const diff = new Option('--diff', 'only print the change that is under review');
  return unitCommand<ReviewFlags & { diff?: boolean }>(REVIEW, async (session, own) => {
    if (own.diff) return showChange(session);
    const { answerOf } = await import('../answers.ts');
    const workflow = await import('../../review/review.ts');
    return answerOf(await workflow.review(await loadForWriting(session), own));
  })
    .option('--again', 'ask for one more verdict, also at the ceiling')
    .addOption(override.argParser(notBlank).conflicts('again'))
    .addOption(diff.conflicts(['again', 'override']));
}

async function showChange(session: Session): Promise<Answer> {
  const { patchText } = await import('../terminal/diff-text.ts');
  const { currentUnit } = await import('../../units/find-unit.ts');
  const { reviewedChange } = await import('../../review/prompt.ts');
  const { loadReview } = await import('../../units/review-stage.ts');
  const diff = await reviewedChange(await loadReview(session, currentUnit(session)));
  return { outcome: 'green', json: diff, text: (style) => patchText(style, diff) || 'Nothing has changed.' };
}

const NEXT = {
  name: 'next',
  summary: 'Print the one next instruction, for an agent that drives itself',
  description:
    'Says what to do next, in any state: one step, the file that explains it, and the command that ends it. It runs no gate and changes nothing.',
  examples: ['b3ubot next', 'b3ubot next U1 --json'],
  flags: ['base'],
} as const;

export function next(): Command {
  return unitCommand(NEXT, nextAnswer);
}

async function nextAnswer(session: Session): Promise<Answer> {
  const { nextJson } = await import('../json.ts');
  const { nextText } = await import('../terminal/status-text.ts');
  const instruction = await (await import('../../units/next.ts')).next(session);
  return { outcome: 'green', json: nextJson(instruction), text: (style) => nextText(style, instruction) };
}

const DONE = {
  name: 'done',
  summary: 'Report a step of the review as done, and have that checked',
  description:
    'Checks what the step must leave behind, and prints the next instruction. The first six steps state how many findings they recorded; the last needs every finding fixed or dismissed.',
  examples: ['b3ubot done code_review --produced 2', 'b3ubot done forcing_function'],
  flags: ['base', 'inherited'],
  writes: true,
} as const;

export function done(): Command {
  const operand = new Argument('<step>', 'the step that `b3ubot next` named');
  const produced = new Option('--produced <n>', 'the number of findings that the step recorded, 0 too');
  return unitCommand<{ produced?: number }>({ ...DONE, operand }, async (session, own, name) => {
    const step = await (await import('../../review/done.ts')).done(
      await loadForWriting(session),
      name,
      own.produced,
    );
    const { json, text } = await nextAnswer(session);
    return {
      outcome: 'green',
      json: { done: step, ...json },
      text: (style) => `${style.green.bold('Done')}: ${step}\n${text(style)}`,
    };
  }).addOption(produced.argParser(wholeNumber(0)));
}

const LIST = {
  name: 'list',
  summary: "List the review's findings",
  description: 'Lists the findings of the review that is under way, or else of the last one.',
  examples: ['b3ubot findings list --json'],
  flags: ['base'],
} as const;

const ADD = {
  name: 'add',
  summary: 'Record a finding',
  description: 'Records a finding under the step that the review has reached.',
  examples: ['b3ubot findings add "median([]) throws" --file src/stats.js --line 12'],
  flags: ['base'],
  writes: true,
} as const;

const RESOLVE = {
  name: 'resolve',
  summary: 'Mark findings fixed, or dismiss them with a reason',
  description:
    'A finding counts as fixed only if the tree has changed since it was found. The verifier is shown each dismissal, and has the last word.',
  examples: ['b3ubot findings resolve F1 F3 --fixed', 'b3ubot findings resolve F2 --dismiss "no caller can"'],
  flags: ['base'],
} as const;

export function findings(): Command {
  return new Command('findings')
    .summary('List, record and resolve the findings of a full review')
    .description('Findings are rows of findings.jsonl. A full review ends only when none is open.')
    .addCommand(list(), { isDefault: true })
    .addCommand(add())
    .addCommand(resolve());
}

function list(): Command {
  return unitCommand(LIST, async (session) => {
    const { toFindingEvidence } = await import('../../review/evidence.ts');
    const { findingsText } = await import('../terminal/review-text.ts');
    const { currentUnit } = await import('../../units/find-unit.ts');
    const { loadReview } = await import('../../units/review-stage.ts');
    const { listFindings } = await import('../../review/findings.ts');
    const standing = listFindings(await loadReview(session, currentUnit(session)));
    const json = { findings: standing.findings.map((finding) => toFindingEvidence(finding, standing.tree)) };
    return { outcome: 'green', json, text: (style) => findingsText(style, standing) };
  });
}

function add(): Command {
  type Own = { file?: string; line?: number; step?: string };
  const operand = new Argument('<summary>', 'what is wrong').argParser(notBlank);
  return unitCommand<Own>({ ...ADD, operand }, async (session, { file, line, step }, summary) => {
    const { addFinding } = await import('../../review/findings.ts');
    return answerWith([addFinding(await loadForWriting(session), { summary, file, line }, step)]);
  })
    .option('--file <path>', 'the file that it is in', notBlank)
    .option('--line <n>', 'the line', wholeNumber(1))
    .option('--step <step>', 'refuse unless the review is at this step');
}

function resolve(): Command {
  type Own = Options & { fixed?: boolean; dismiss?: string };
  const dismiss = new Option('--dismiss <reason>', 'it is wrong, or out of scope; the reason is recorded');
  return describe(RESOLVE)
    .argument('<ids...>', 'findings, such as F1 F3; then, if need be, a workspace and a unit')
    .option('--fixed', 'the tree no longer has this fault')
    .addOption(dismiss.argParser(notBlank).conflicts('fixed'))
    .action(async (typed: string[], options: Own) => {
      const { inSession } = await import('../invoke.ts');
      const { resolveFindings } = await import('../../review/findings.ts');
      const { fixed, dismiss: reason } = options;
      // After an id with its F, a bare number is a unit's.
      const anId = /^\d/.test(typed[0] ?? '') ? /^(?:f?\d+[, ]*)+$/i : /^(?:f\d+[, ]*)+$/i;
      const words = typed.filter((word, index) => index > 0 && !anId.test(word));
      const ids = typed.flatMap((word) => (words.includes(word) ? [] : (word.match(/[^, ]+/g) ?? word)));
      await inSession({ words, options, lockAs: RESOLVE.name }, async (session) => {
        if (!fixed && reason === undefined)
          throw new UsageError(
            'a finding is either fixed or dismissed with a reason',
            'add --fixed, or --dismiss "the reason"',
          );
        const status = fixed ? 'fixed' : 'dismissed';
        return answerWith(resolveFindings(await loadForWriting(session), ids, { status, reason }));
      });
    });
}

async function answerWith(findings: readonly Finding[]): Promise<Answer> {
  const { toFindingEvidence } = await import('../../review/evidence.ts');
  const { findingLines } = await import('../terminal/review-text.ts');
  const shown = findings.map((finding) => toFindingEvidence(finding, null));
  return {
    outcome: 'green',
    json: { finding: shown[0], findings: shown },
    text: (style) => findings.flatMap((finding) => findingLines(style, finding, null)).join('\n'),
  };
}

async function loadForWriting(session: Session): Promise<ReviewState> {
  return (await import('../../units/review-stage.ts')).loadReviewForWriting(session);
}
