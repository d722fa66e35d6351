import type { Pass } from '../../model/gate-result.ts';
import { ADOPTED_ID, type Unit } from '../../model/unit.ts';
import { saveLatestPass } from '../../store/latest-pass.ts';
import { appendVerifications } from '../../store/verifications.ts';
import type { Session } from '../session.ts';

/** One row for each gate that really ran. */
export function recordPass(
  { workspace: { home, branch } }: Session,
  unit: Unit | undefined,
  pass: Pass,
): void {
  const uow = unit?.id ?? ADOPTED_ID;
  const rows = pass.gates.flatMap(({ id, tier, check, verdict, cached, exit_code, detail, log = null }) => {
    if (verdict === null || cached) return [];
    const gate = { attempt: pass.number, gate: id, tier, check, verdict, exit_code, detail };
    return {
      uow,
      step: unit?.step ?? null,
      ...gate,
      instance: unit?.instance ?? 'none',
      base: pass.base.tree,
      tree: pass.tree,
      log,
    };
  });
  appendVerifications(home, rows);
  saveLatestPass(home, branch, { unit: uow, pass });
}
