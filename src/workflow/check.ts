import type { Config } from '../model/config.ts';
import { type Base, outcomeOfPass } from '../model/gate-result.ts';
import { isAdopted } from '../model/unit.ts';
import { chooseBase } from '../workspace/base.ts';
import { type Snapshot, takeSnapshot } from '../workspace/snapshot.ts';
import { unfinishedAdoption } from './adopt.ts';
import { adviceOn, commandLine, summaryOf } from './advice.ts';
import { judgingConfig } from './config.ts';
import { currentUnit } from './find-unit.ts';
import { runPass } from './pass/pass.ts';
import { planFor } from './pass/plan.ts';
import type { Judgement } from './result.ts';
import type { Session } from './session.ts';

/** What a caller has settled beforehand. An open unit's base wins over a pinned one. */
export interface Pinned {
  base?: Base;
  config?: Config;
  snapshot?: Snapshot;
}

/** One pass on the working tree: no state changes, no model is called, and nobody is asked. */
export async function check(session: Session, pinned: Pinned = {}): Promise<Judgement> {
  const { workspace, options, shell } = session;
  const found = currentUnit(session);
  const named = found && !isAdopted(found) ? found : undefined;
  const snapshot = pinned.snapshot ?? (await takeSnapshot(workspace));
  const given = options.base === undefined ? (named?.base ?? pinned.base) : undefined;
  const chosen = given ?? (await chooseBase(workspace, snapshot, options.base, shell));
  const unit = named ?? unfinishedAdoption(session, chosen, snapshot);
  const base = (!named && unit?.base) || chosen;
  const config = pinned.config ?? judgingConfig(workspace, unit);

  const plan = planFor(session, { command: 'check', unit, config, base, snapshot });
  const title = `Checking ${named?.id ?? 'the working tree'}`;
  const pass = await runPass(session, plan, { kind: 'check', title, unit, number: 0, snapshot });
  return {
    outcome: outcomeOfPass(pass),
    unit: named,
    message: summaryOf(pass),
    next: adviceOn(pass, commandLine('check', named, { base: options.base })),
    passes: [pass],
    repairs: 0,
    applied: [],
    escalated: false,
    evidence: workspace.home.root,
  };
}
