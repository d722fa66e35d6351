import { type Command, InvalidArgumentError, Option } from 'commander';
import { VERDICTS, type Verdict } from '../../core/verdict.ts';
import type { LogFilters } from '../../reports/log.ts';
import { unitCommand } from '../command.ts';
import { FLAGS, wholeNumber } from '../flags.ts';

const STATUS = {
  name: 'status',
  summary: 'Say where things stand, and what to type next',
  description: 'Shows the open unit of work, its state, the last pass of the gates, and the next command.',
  examples: ['b3ubot status', 'b3ubot status U1 --json'],
} as const;

export function status(): Command {
  return unitCommand(STATUS, async (session) => {
    const { statusJson } = await import('../json.ts');
    const { statusText } = await import('../terminal/status-text.ts');
    const standing = await (await import('../../units/status.ts')).status(session);
    return { outcome: 'green', json: statusJson(standing), text: (style) => statusText(style, standing) };
  });
}

const LOG = {
  name: 'log',
  summary: 'List every run of a gate, with its verdict',
  description:
    "Lists the rows of the verification log, oldest first: the open unit's, or with none open, all of them.",
  examples: [
    'b3ubot log',
    'b3ubot log --all --verdict fail,flaky --since 7d',
    'b3ubot log U1 --gate G2 --json',
    'b3ubot log --stats',
  ],
} as const;

const MINUTES = { m: 1, h: 60, d: 24 * 60, w: 7 * 24 * 60 };

export function log(): Command {
  return unitCommand<LogFilters & { stats?: boolean }>(LOG, async (session, filters) => {
    const { logText, statsText } = await import('../terminal/records-text.ts');
    if (filters.stats) {
      const providers = (await import('../../reports/provider-stats.ts')).readProviderStats(
        session,
        filters.since,
      );
      return { outcome: 'green', json: { providers }, text: (style) => statsText(style, providers) };
    }
    const found = (await import('../../reports/log.ts')).log(session, filters);
    return { outcome: 'green', json: found, text: (style) => logText(style, found) };
  })
    .option('--all', 'every unit, even while one is open')
    .addOption(
      new Option(
        '--stats',
        "each provider's rate of green by attempt, its shortcuts, time and cost",
      ).conflicts(['gate', 'verdict', 'limit']),
    )
    .addOption(
      Object.assign(FLAGS.gate(), { description: 'only this gate or check; may be given more than once' }),
    )
    .option('--verdict <list>', `only these verdicts: ${VERDICTS.join(', ')}`, verdicts)
    .option('--since <time>', 'only from this time on: 30m, 12h, 7d, 2w, or a date such as 2026-03-01', time)
    .addOption(new Option('-n, --limit <n>', 'only the last n rows').argParser(wholeNumber(1)));
}

function verdicts(text: string, earlier: Verdict[] = []): Verdict[] {
  const named = text
    .split(',')
    .map((name) => VERDICTS.find((verdict) => verdict === name.trim().toLowerCase()));
  if (named.every((verdict) => verdict !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`The verdicts are ${VERDICTS.join(', ')}.`);
}

function time(text: string): Date {
  const minutes = Object.entries(MINUTES).find(([unit]) => new RegExp(`^\\d{1,6}${unit}$`).test(text))?.[1];
  if (minutes) return new Date(Date.now() - Number.parseInt(text, 10) * minutes * 60_000);
  // With no zone it is UTC, as the log's own times are.
  const date = new Date(text.replace(/[T ](\d\d:[\d:.]+)$/, 'T$1Z'));
  if (/^\d{4}-\d\d-\d\d/.test(text) && !Number.isNaN(date.getTime())) return date;
  throw new InvalidArgumentError('It must be an age such as 12h or 7d, or a date such as 2026-03-01.');
}

const AUDIT = {
  name: 'audit',
  summary: 'Check that the log is unedited, and that each stamp has its rows',
  description:
    'Finds a row of the verification log that was edited, removed or moved, a stamp that no row backs, and frozen evidence that was changed. It covers the whole workspace, and exits 1 if it finds any.',
  examples: ['b3ubot audit'],
} as const;

export function audit(): Command {
  return unitCommand(AUDIT, async (session) => {
    const { auditText } = await import('../terminal/records-text.ts');
    const found = (await import('../../reports/audit/audit.ts')).audit(session);
    return {
      outcome: found.flaws.length > 0 ? 'red' : 'green',
      json: found,
      text: (style) => auditText(style, found),
    };
  });
}
