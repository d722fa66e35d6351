import { Argument, Command, Option } from 'commander';
import { UsageError } from '../../core/errors.ts';
import type { Finding } from '../../review/record.ts';
import { type Answer, unitCommand } from '../command.ts';
import { notBlank, wholeNumber } from '../flags.ts';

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
  summary: 'Mark a finding fixed, or dismiss it with a reason',
  description: 'A finding counts as fixed only if the tree has changed since it was found.',
  examples: ['b3ubot findings resolve F1 --fixed', 'b3ubot findings resolve F2 --dismiss "no caller can"'],
  flags: ['base'],
  writes: true,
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
    const { findingEvidenceOf } = await import('../../review/evidence.ts');
    const { findingsText } = await import('../terminal/review-text.ts');
    const standing = await (await import('../../review/findings.ts')).listFindings(session);
    const json = { findings: standing.findings.map((finding) => findingEvidenceOf(finding, standing.tree)) };
    return { outcome: 'green', json, text: (style) => findingsText(style, standing) };
  });
}

function add(): Command {
  type Own = { file?: string; line?: number; step?: string };
  const operand = new Argument('<summary>', 'what is wrong').argParser(notBlank);
  return unitCommand<Own>({ ...ADD, operand }, async (session, { file, line, step }, summary) => {
    const { addFinding } = await import('../../review/findings.ts');
    return answerWith(await addFinding(session, { summary, file, line }, step));
  })
    .option('--file <path>', 'the file that it is in', notBlank)
    .option('--line <n>', 'the line', wholeNumber(1))
    .option('--step <step>', 'refuse unless the review is at this step');
}

function resolve(): Command {
  type Own = { fixed?: boolean; dismiss?: string };
  const operand = new Argument('<id>', 'a finding, such as F1');
  const dismiss = new Option('--dismiss <reason>', 'it is wrong, or out of scope; the reason is recorded');
  return unitCommand<Own>({ ...RESOLVE, operand }, async (session, { fixed, dismiss: reason }, id) => {
    if (!fixed && reason === undefined)
      throw new UsageError(
        'a finding is either fixed or dismissed with a reason',
        'add --fixed, or --dismiss "the reason"',
      );
    const { resolveFinding } = await import('../../review/findings.ts');
    return answerWith(await resolveFinding(session, id, { status: fixed ? 'fixed' : 'dismissed', reason }));
  })
    .option('--fixed', 'the tree no longer has this fault')
    .addOption(dismiss.argParser(notBlank).conflicts('fixed'));
}

async function answerWith(finding: Finding): Promise<Answer> {
  const { findingEvidenceOf } = await import('../../review/evidence.ts');
  const { findingLines } = await import('../terminal/review-text.ts');
  return {
    outcome: 'green',
    json: { finding: findingEvidenceOf(finding, null) },
    text: (style) => findingLines(style, finding, null).join('\n'),
  };
}
