import type { Gate } from '../core/check.ts';
import type { GateResult, Pass } from '../core/gate-result.ts';
import { passOutcome } from '../core/gate-result.ts';
import type { VerifyResult } from '../core/result.ts';
import type { Session } from '../session/session.ts';
import { ACCEPTING_IN_CI, commandLine, describeAction, summarisePass } from './advice.ts';
import { hasFix } from './gates.ts';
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
    title: `Checking ${unit?.id ?? (session.options.staged ? 'what is staged' : 'the working tree')}`,
    number: 0,
  });
  return checkResult(session, target, pass, plan.gates);
}

export function checkResult(
  session: Session,
  target: Target,
  pass: Pass,
  gates: readonly Gate[] = [],
): VerifyResult {
  const unit = namedUnit(target);
  const { base, staged } = session.options;
  const action = nextAction(pass);
  const again = commandLine('check', unit, { base, staged });
  const isInCi = !/^(?:|0|false)$/i.test(session.shell.CI ?? session.shell.GITHUB_ACTIONS ?? '');
  const next = describeAction(
    action,
    again,
    isInCi ? ACCEPTING_IN_CI : `${commandLine('accept', undefined, { staged })} && ${again}`,
  );
  const isFixable = ({ id, verdict }: GateResult): boolean =>
    verdict === 'fail' && gates.some((gate) => gate.id === id && hasFix(gate.check));
  const offersFix = !isInCi && action.kind === 'repair' && !unit && pass.gates.some(isFixable);
  return {
    outcome: passOutcome(pass),
    unit,
    message: summarisePass(pass),
    next: offersFix ? `${next}   (${commandLine('verify', unit, { base })} offers the tool's own fix)` : next,
    passes: [pass],
    repairs: 0,
    applied: [],
    escalated: false,
    evidence: session.workspace.home.root,
  };
}
