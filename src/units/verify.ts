import { mapInTurn } from '../core/collections.ts';
import type { Config } from '../core/config/schema.ts';
import { DEFAULT_MAX_REPAIRS } from '../core/config/schema.ts';
import type { VerifyResult } from '../core/result.ts';
import { providersProposals, type Unit } from '../core/unit.ts';
import { budgetSpent } from '../core/usage.ts';
import { chosenProvider, repairerNames } from '../providers/call.ts';
import type { Session } from '../session/session.ts';
import { summarisePass } from '../verify/advice.ts';
import { nextAction, repairableGates } from '../verify/next-action.ts';
import { diagnosticsEntry } from './execution/context.ts';
import { beginRepair } from './execution/run-execution.ts';
import { Fixes } from './fixes.ts';
import { Verification } from './verification.ts';

/** Pass, repair, pass again: until it is green, or until the matter is a person's. With no unit, the working tree's. */
export async function verify(session: Session, unit: Unit | undefined): Promise<VerifyResult> {
  const run = await Verification.open(session, unit);
  const { writer, plan, review } = run;
  const { config } = plan.target;
  const repairers = await mapInTurn(repairerNames(session, config), (name) =>
    chosenProvider(session, config, name),
  );
  const maxRepairs = repairLimit(session, config);
  const fixes = new Fixes(writer, plan);
  await review.prepare();

  for (;;) {
    const pass = await run.pass();
    const repairsLeft = maxRepairs - run.repairs;
    const [provider = repairers.at(-1), ...later] = repairers.slice(writer.unit.repairs);
    const providersFiles = providersProposals(writer.unit).flatMap(({ files }) => files);
    const isGreen = nextAction(pass).kind === 'done';
    const repairable = repairableGates(pass, providersFiles);
    const mayRepair = provider !== undefined && repairsLeft > 0;

    const decision = await fixes.offer(run.passes, mayRepair && repairable.length > 0);
    if (decision?.choice === 'apply') continue;
    if (decision?.choice === 'decline') return run.declineFix();

    if (isGreen) {
      const block = await review.judge(pass, mayRepair);
      if (!block) return run.green(pass);
      if (block.outcome === 'error' || !review.owesRepair) return run.heldBack(block);
    } else if (repairable.length === 0) {
      return run.stop(pass);
    }

    if (!provider) return run.escalateWithoutProvider(pass);
    if (repairsLeft <= 0)
      return run.escalate(pass, run.repairs > 0 ? 'no repair is left' : 'no repair is allowed');
    const spent = budgetSpent(config, session.calls);
    if (spent) return run.escalate(pass, spent);

    if (isGreen) {
      review.beginRepair();
    } else {
      const diagnostics = await diagnosticsEntry(session.workspace, writer.unit, repairable);
      const note =
        decision?.choice === 'send-back'
          ? `\n\nA person turned the tool's own fix down, and says: ${decision.note}`
          : '';
      beginRepair(writer, `pass ${pass.number}: ${summarisePass(pass)}`, diagnostics + note);
    }
    const ending = await run.repair(
      pass,
      provider,
      repairsLeft > 1 && later.some((next) => next?.name !== provider.name),
    );
    if (ending) return ending;
  }
}

export function repairLimit(session: Session, config: Config): number {
  return (
    session.options.maxRepairs ??
    config.max_repairs ??
    Math.max(DEFAULT_MAX_REPAIRS, repairerNames(session, config).length)
  );
}
