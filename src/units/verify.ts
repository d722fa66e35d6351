import { DEFAULT_MAX_REPAIRS } from '../core/config/schema.ts';
import { standingProposals, type Unit } from '../core/unit.ts';
import { budgetSpent } from '../core/usage.ts';
import { chosenProvider } from '../providers/call.ts';
import type { Session } from '../session/session.ts';
import { summarisePass } from '../verify/advice.ts';
import { nextMove, repairableGates } from '../verify/next-move.ts';
import { diagnosticsEntry } from './execution/context.ts';
import { beginRepair } from './execution/run-execution.ts';
import type { VerifyResult } from './result.ts';
import { Verification } from './verification.ts';

/** Pass, repair, pass again: until it is green, or until the matter is a person's. With no unit, the working tree's. */
export async function verify(session: Session, unit: Unit | undefined): Promise<VerifyResult> {
  const run = await Verification.open(session, unit);
  const { work, plan, review } = run;
  const provider = await chosenProvider(session, plan.config);
  const maxRepairs = session.options.maxRepairs ?? plan.config.max_repairs ?? DEFAULT_MAX_REPAIRS;
  await review.prepare();

  for (;;) {
    const pass = await run.pass();
    const repairsLeft = maxRepairs - run.repairs;
    const providersFiles = standingProposals(work.unit).flatMap(({ files }) => files);
    const move = nextMove(pass, { hasProvider: provider !== undefined, repairsLeft, providersFiles });

    if (move === 'done') {
      const objection = await review.judge(pass, provider !== undefined && repairsLeft > 0);
      if (!objection) return run.green(pass);
      if (!review.owesReflexion) return run.heldBack(objection);
    } else if (move !== 'repair') {
      return run.stop(pass, move);
    }

    if (!provider) return run.stop(pass, 'no-provider');
    if (repairsLeft <= 0) return run.stop(pass, 'no-repair-left');
    const spent = budgetSpent(plan.config, session.calls);
    if (spent) return run.escalate(pass, spent);

    if (move === 'done') {
      review.beginReflexion();
    } else {
      const diagnostics = await diagnosticsEntry(
        session.workspace,
        work.unit,
        repairableGates(pass, providersFiles),
      );
      beginRepair(work, `pass ${pass.number}: ${summarisePass(pass)}`, diagnostics);
    }
    const ending = await run.repair(pass, provider);
    if (ending) return ending;
  }
}
