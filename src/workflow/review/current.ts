import { gatesLeftOut, outcomeOfPass, type Pass } from '../../model/gate-result.ts';
import { Refusal } from '../../model/problem.ts';
import { requireLegal } from '../../model/states.ts';
import { isAdopted, type Unit } from '../../model/unit.ts';
import { readLatestPass } from '../../store/latest-pass.ts';
import { chooseBase } from '../../workspace/base.ts';
import { takeSnapshot } from '../../workspace/snapshot.ts';
import { unfinishedAdoption } from '../adopt.ts';
import { judgingConfig } from '../config.ts';
import { currentUnit } from '../find-unit.ts';
import { frozenGates } from '../gates.ts';
import type { Judgement } from '../result.ts';
import type { Session } from '../session.ts';
import { Docket } from './docket.ts';

/** The review of the working tree as it stands, for this unit or for none. */
export async function docketOf(session: Session, found: Unit | undefined): Promise<Docket> {
  const { workspace, options, shell } = session;
  const named = found && !isAdopted(found) ? found : undefined;
  const snapshot = await takeSnapshot(workspace);
  const base = named?.base ?? (await chooseBase(workspace, snapshot, options.base, shell));
  const unit = named ?? unfinishedAdoption(session, base, snapshot);
  const config = judgingConfig(workspace, unit);
  const isBaseAssumed = options.base === undefined;
  return new Docket(session, { unit, config, base, tree: snapshot.tree, isBaseAssumed });
}

/** For a command that adds to a review. A named unit is reviewed in VERIFYING, against its frozen step. */
export async function docketToWrite(session: Session): Promise<Docket> {
  const unit = currentUnit(session);
  if (unit && !isAdopted(unit)) {
    requireLegal('review', unit);
    if (session.options.base !== undefined)
      throw new Refusal(`${unit.id} is reviewed against its own base`, 'leave out --base');
  }
  const docket = await docketOf(session, unit);
  if (unit?.ratification) frozenGates(session.workspace, unit, unit.ratification, docket.config);
  return docket;
}

/** The latest pass, if it judged this tree by every gate. */
export function passOn({ session: { workspace }, review, tree }: Docket): Pass | undefined {
  const latest = readLatestPass(workspace.home, workspace.branch);
  if (latest?.unit !== review.unit || latest.pass.tree !== tree) return undefined;
  return gatesLeftOut(latest.pass).length === 0 ? latest.pass : undefined;
}

/** Review follows green gates. Gives their judgement if they are not, running them where that is not known. */
export async function notGreen(docket: Docket): Promise<Judgement | undefined> {
  const known = passOn(docket);
  if (known && outcomeOfPass(known) === 'green') return undefined;
  const { check } = await import('../check.ts');
  const checked = await check(docket.session, { base: docket.review.base, config: docket.config });
  if (checked.outcome !== 'green') return checked;
  if (checked.passes[0]?.tree === docket.tree) return undefined;
  return { ...checked, outcome: 'error', message: 'the gates changed the tree', next: 'run this again' };
}
