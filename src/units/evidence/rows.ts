import type { Pass } from '../../core/gate-result.ts';
import type { Unit } from '../../core/unit.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { listFormerHomes } from '../../store/home.ts';
import { rowsFromEnd } from '../../store/rows.ts';
import { VERIFICATIONS, type VerificationRow, verificationSchema } from '../../store/verifications.ts';

/** This workspace's rows of the verification log, oldest first, after those of worktrees that were removed. */
export function allRows({ home }: Workspace): VerificationRow[] {
  return [...listFormerHomes(home), home].flatMap((each) =>
    [...rowsFromEnd(each, VERIFICATIONS, verificationSchema)].reverse(),
  );
}

export function rowsOfUnit({ home }: Workspace, unit: Unit): VerificationRow[] {
  const rows = [...rowsFromEnd(home, VERIFICATIONS, verificationSchema, unit.instance)].reverse();
  return rows.filter(({ instance }) => instance === unit.instance);
}

/** The gates that a pass ran, and of which these rows say nothing or something else. */
export function gatesWithoutRow(rows: readonly VerificationRow[], { number, tree, gates }: Pass): string[] {
  const own = rows.filter((row) => row.attempt === number && row.tree === tree);
  return gates
    .filter(({ verdict, cached }) => verdict !== null && !cached)
    .flatMap(({ id, verdict }) => (own.some((row) => row.gate === id && row.verdict === verdict) ? [] : id));
}
