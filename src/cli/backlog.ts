import { UsageError } from '../core/errors.ts';
import type { BacklogOptions } from '../queue/backlog.ts';
import { runBacklog } from '../queue/backlog.ts';
import { writeBacklogReports } from '../reports/backlog.ts';
import type { Session } from '../session/session.ts';
import type { Answer } from './output.ts';
import { backlogText } from './terminal/backlog-text.ts';

export interface BacklogFlags extends Partial<BacklogOptions> {
  all?: boolean;
  adopt?: boolean;
}

/** `run --onto`, for one unit or for all. */
export async function answerBacklog(session: Session, flags: BacklogFlags): Promise<Answer> {
  const { onto, all = false, adopt } = flags;
  const example = 'b3ubot run --all --onto backlog';
  if (onto === undefined)
    throw new UsageError('a backlog needs --onto, the branch that its units land on', example);
  if (all === (session.unitName !== undefined))
    throw new UsageError('--onto needs either --all or one unit', example);
  if (adopt || session.options.goal !== undefined)
    throw new UsageError(
      '--onto takes its goals from the ledger, and no change made by hand',
      'b3ubot ledger add U1 "the goal"',
    );

  const { folder, ...result } = await runBacklog(session, { ...flags, onto });
  const report = folder === undefined ? undefined : writeBacklogReports(folder, result);
  const json = { ...result, next: result.next ?? null, report };
  return {
    outcome: result.outcome,
    json,
    text: (style) => backlogText(style, result, Object.values(report ?? {})),
  };
}
