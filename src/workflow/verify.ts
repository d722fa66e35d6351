import { budgetSpent } from '../model/budget.ts';
import { DEFAULT_MAX_REPAIRS } from '../model/config.ts';
import { nextMove, repairableGates } from '../model/next-move.ts';
import { Problem } from '../model/problem.ts';
import { standingProposals, type Unit } from '../model/unit.ts';
import { summaryOf } from './advice.ts';
import { diagnosticsEntry } from './execution/context.ts';
import { beginRepair, runExecution } from './execution/run-execution.ts';
import { chosenProvider } from './provider-call.ts';
import type { Judgement } from './result.ts';
import type { Session } from './session.ts';
import { Verification } from './verification.ts';

/** Pass, repair, pass again: until it is green, or until the matter is a person's. With no unit, the working tree's. */
export async function verify(session: Session, unit: Unit | undefined): Promise<Judgement> {
  const run = new Verification(session, unit);
  const {
    work,
    plan: { config },
  } = run;
  const provider = await chosenProvider(session, config);
  const maxRepairs = session.options.maxRepairs ?? config.max_repairs ?? DEFAULT_MAX_REPAIRS;

  for (;;) {
    const pass = await run.pass();
    const providersFiles = standingProposals(work.unit).flatMap(({ files }) => files);
    const move = nextMove(pass, {
      hasProvider: provider !== undefined,
      repairsLeft: maxRepairs - run.repairs,
      providersFiles,
    });
    if (move === 'done') return run.green(pass);
    if (move !== 'repair' || !provider) return run.stop(pass, move === 'repair' ? 'no-provider' : move);
    const spent = budgetSpent(config, session.calls);
    if (spent) return run.escalate(pass, spent);

    const diagnostics = diagnosticsEntry(session.workspace, work.unit, repairableGates(pass, providersFiles));
    beginRepair(work, `pass ${pass.number}: ${summaryOf(pass)}`, diagnostics);
    try {
      const failedTrees = run.passes.map(({ tree }) => tree);
      const halt = await runExecution(work, { config, provider: async () => provider, failedTrees });
      if (halt) return run.halt(pass, halt);
    } catch (error) {
      if (error instanceof Problem) return run.fault(error);
      throw error;
    }
  }
}
