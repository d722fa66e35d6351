import type { Pass } from '../../core/gate-result.ts';
import type { Applied } from '../../core/unit.ts';

export interface Gap {
  /** When the later tree was first seen. */
  at: string;
  from: string;
  to: string;
}

/** Where the tree changed between one record and the next: by a person, by an agent of theirs, or by `undo`. */
export function gapsBetween(
  base: string,
  applied: readonly Pick<Applied, 'at' | 'from' | 'to'>[],
  passes: readonly Pick<Pass, 'started_at' | 'tree'>[],
): Gap[] {
  const judged = passes.map(({ started_at, tree }) => ({ at: started_at, from: tree, to: tree }));
  const records = [...applied, ...judged].sort((a, b) => a.at.localeCompare(b.at));
  return records
    .map(({ at, from }, index) => ({ at, from: records[index - 1]?.to ?? base, to: from }))
    .filter(({ from, to }) => from !== to);
}
