import type { Config } from '../core/config/schema.ts';
import { type Base, passOutcome } from '../core/gate-result.ts';
import { isAdopted } from '../core/unit.ts';
import { chooseBase } from '../repo/base.ts';
import { type Snapshot, takeSnapshot } from '../repo/snapshot.ts';
import { readJudgingConfig } from '../session/config.ts';
import type { Session } from '../session/session.ts';
import { adviseOn, commandLine, summarisePass } from '../verify/advice.ts';
import { runPass } from '../verify/pass.ts';
import { planFor } from '../verify/plan.ts';
import { unfinishedAdoption } from './adopt.ts';
import { currentUnit } from './find-unit.ts';
import type { VerifyResult } from './result.ts';

/** What a caller has settled beforehand. An open unit's base wins over a pinned one. */
export interface Pinned {
  base?: Base;
  config?: Config;
  snapshot?: Snapshot;
}

/** One pass on the working tree: no state changes, no model is called, and nobody is asked. */
export async function check(session: Session, pinned: Pinned = {}): Promise<VerifyResult> {
  const { workspace, options, shell } = session;
  const found = currentUnit(session);
  const named = found && !isAdopted(found) ? found : undefined;
  const snapshot = pinned.snapshot ?? (await takeSnapshot(workspace));
  const given = options.base === undefined ? (named?.base ?? pinned.base) : undefined;
  const chosen = given ?? (await chooseBase(workspace, snapshot, options.base, shell));
  const unit = named ?? unfinishedAdoption(session, chosen, snapshot);
  const base = (!named && unit?.base) || chosen;
  const config = pinned.config ?? readJudgingConfig(workspace, unit);

  const plan = planFor(session, { command: 'check', unit, config, base, snapshot });
  const title = `Checking ${named?.id ?? 'the working tree'}`;
  const pass = await runPass(session, plan, { kind: 'check', title, unit, number: 0, snapshot });
  return {
    outcome: passOutcome(pass),
    unit: named,
    message: summarisePass(pass),
    next: adviseOn(pass, commandLine('check', named, { base: options.base })),
    passes: [pass],
    repairs: 0,
    applied: [],
    escalated: false,
    evidence: workspace.home.root,
  };
}
