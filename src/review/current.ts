import { UsageError } from '../core/errors.ts';
import { gatesLeftOut, type Pass, passOutcome } from '../core/gate-result.ts';
import { requireLegal } from '../core/states.ts';
import { isAdopted, type Unit } from '../core/unit.ts';
import { chooseBase } from '../repo/base.ts';
import { takeSnapshot } from '../repo/snapshot.ts';
import { readJudgingConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { readLatestPass } from '../store/verifications.ts';
import { unfinishedAdoption } from '../units/adopt.ts';
import { currentUnit } from '../units/find-unit.ts';
import { frozenGates } from '../units/gates.ts';
import type { VerifyResult } from '../units/result.ts';
import { ReviewState } from './state.ts';

/** The review of the working tree as it stands, for this unit or for none. */
export async function loadReviewState(session: Session, found: Unit | undefined): Promise<ReviewState> {
  const { workspace, options, shell } = session;
  const named = found && !isAdopted(found) ? found : undefined;
  const snapshot = await takeSnapshot(workspace);
  const base = named?.base ?? (await chooseBase(workspace, snapshot, options.base, shell));
  const unit = named ?? unfinishedAdoption(session, base, snapshot);
  const config = readJudgingConfig(workspace, unit);
  const isBaseAssumed = options.base === undefined;
  return new ReviewState(session, { unit, config, base, tree: snapshot.tree, isBaseAssumed });
}

/** For a command that adds to a review. A named unit is reviewed in VERIFYING, against its frozen step. */
export async function loadReviewForWriting(session: Session): Promise<ReviewState> {
  const unit = currentUnit(session);
  if (unit && !isAdopted(unit)) {
    requireLegal('review', unit);
    if (session.options.base !== undefined)
      throw new UsageError(`${unit.id} is reviewed against its own base`, 'leave out --base');
  }
  const state = await loadReviewState(session, unit);
  if (unit?.ratification) frozenGates(session.workspace, unit, unit.ratification, state.config);
  return state;
}

/** The latest pass, if it judged this tree by every gate. */
export function passOn({ session: { workspace }, review, tree }: ReviewState): Pass | undefined {
  const latest = readLatestPass(workspace.home, workspace.branch);
  if (latest?.unit !== review.unit || latest.pass.tree !== tree) return undefined;
  return gatesLeftOut(latest.pass).length === 0 ? latest.pass : undefined;
}

/** Review follows green gates. Gives their judgement if they are not, running them where that is not known. */
export async function notGreen(state: ReviewState): Promise<VerifyResult | undefined> {
  const known = passOn(state);
  if (known && passOutcome(known) === 'green') return undefined;
  const { check } = await import('../units/check.ts');
  const checked = await check(state.session, { base: state.review.base, config: state.config });
  if (checked.outcome !== 'green') return checked;
  if (checked.passes[0]?.tree === state.tree) return undefined;
  return { ...checked, outcome: 'error', message: 'the gates changed the tree', next: 'run this again' };
}
