import { passOutcome } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import type { Session } from '../session/session.ts';
import { commandLine, describeAction, summarisePass } from './advice.ts';
import { nextAction } from './next-action.ts';
import { runPass } from './pass.ts';
import { planChecks } from './plan.ts';
import type { Target } from './target.ts';
import { namedUnit } from './target.ts';

/** One pass on the working tree: no state changes, no model is called, and nobody is asked. */
export async function check(session: Session, target: Target): Promise<VerifyResult> {
  const unit = namedUnit(target);
  const plan = planChecks(session, target, 'check');
  const pass = await runPass(session, plan, {
    kind: 'check',
    title: `Checking ${unit?.id ?? 'the working tree'}`,
    number: 0,
  });
  return {
    outcome: passOutcome(pass),
    unit,
    message: summarisePass(pass),
    next: describeAction(nextAction(pass), commandLine('check', unit, { base: session.options.base })),
    passes: [pass],
    repairs: 0,
    applied: [],
    escalated: false,
    evidence: session.workspace.home.root,
  };
}
