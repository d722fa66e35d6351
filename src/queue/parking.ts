import type { QueuedUnit } from '../core/backlog.ts';
import { followedBy } from '../core/errors.ts';
import type { GateResult } from '../core/gate-result.ts';
import { LEDGER_FILE } from '../core/paths.ts';
import type { Result } from '../core/result.ts';
import { shellWord } from '../core/text.ts';
import { shortHash } from '../core/wording.ts';
import type { Session } from '../session/session.ts';
import { commandLine } from '../verify/advice.ts';
import { nextAction } from '../verify/next-action.ts';
import { writeAttempt } from './attempt.ts';
import type { Job, JobRecord } from './job.ts';

/** Why a unit is parked. A workflow's own next command would be for the person's tree, and is not passed on. */
export type Stop = Pick<Result, 'outcome' | 'message'> & { remedy?: string };

export function toParked({ outcome, message, remedy }: Stop): JobRecord['parked'] {
  return {
    outcome: outcome === 'red' || outcome === 'error' ? outcome : 'needs_person',
    message,
    next: remedy,
  };
}

/** Writes the unit's attempt as a patch, and says what is wrong with it and what a person can do. */
export async function explainParking(
  { workspace, options }: Session,
  job: Job,
  onto: string,
): Promise<Partial<QueuedUnit>> {
  const { base, parked } = job.record;
  const { unit: id, step } = job.item;
  const tree = job.readTree();
  const pass = job.readUnit()?.passes.findLast((each) => each.tree === tree);
  const attempt = await writeAttempt(workspace, job.place.branch, base.tree, tree);
  const again = `${commandLine('run', { id, step: id }, { ...options, yes: true })} --onto ${shellWord(onto)}`;

  function advise(): string {
    const action = pass && nextAction(pass);
    const remedy = parked?.next ?? (action?.kind === 'fix-environment' ? action.remedy : undefined);
    if (action?.kind === 'settle-test-changes')
      return `if the test changes are intended: ${again} --accept-test-changes`;
    if (remedy) return followedBy(remedy, again);
    if (!attempt) return `make its goal clearer in ${step?.path ?? LEDGER_FILE}, then: ${again}`;
    const start = `git switch -c ${shellWord(`take-${id}`)} ${shortHash(base.commit ?? '')}`;
    return `${again}   (or take it over: ${start} && git apply ${shellWord(attempt)})`;
  }

  return { ...parked, attempt, next: advise(), failures: pass?.gates.flatMap(listTrouble) };
}

function listTrouble({ id, verdict, detail, failures, weakened }: GateResult): string[] {
  if (verdict === null || verdict === 'pass') return [];
  return [detail, ...[...failures, ...weakened].slice(0, 5).map((each) => each.id)].map(
    (text) => `${id}: ${text}`,
  );
}
