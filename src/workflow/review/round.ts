import { dagFromTemplate } from '../../graph/dag-file.ts';
import { type Handler, runFrontier } from '../../graph/frontier.ts';
import type { Remark } from '../../model/review/findings.ts';
import type { Round } from '../../model/review/review.ts';
import {
  type Claim,
  LAST_STEP,
  type ReviewStep,
  roundFor,
  type Unmet,
  unmetBy,
} from '../../model/review/steps.ts';
import { appendFindings } from '../../store/findings.ts';
import { now } from '../session.ts';
import { publishDag } from '../work.ts';
import type { Docket } from './docket.ts';

/** The round that speaks for this tree, or else the next one, which is not yet on disk. */
export function roundOf({ review, findings, tree }: Docket): Round {
  return roundFor(review, findings, tree) ?? nextRound(review, tree);
}

export function nextRound({ unit, rounds }: Docket['review'], tree: string): Round {
  return { tree, dag: { ...dagFromTemplate('review', unit), version: rounds + 1 }, produced: {} };
}

export function saveRound(docket: Docket, round: Round): void {
  const { workspace } = docket.session;
  publishDag(workspace, docket.unit ?? { id: docket.review.unit, branch: workspace.branch }, round.dag);
  docket.save({ round, rounds: round.dag.version });
}

/** Adds rows to findings.jsonl, and gives their ids. */
export function raise(docket: Docket, step: ReviewStep, remarks: readonly Remark[], call?: string): string[] {
  const { session, tree } = docket;
  const round = roundOf(docket);
  if (round !== docket.review.round) saveRound(docket, round);
  const highest = docket.findings.reduce((most, { id }) => Math.max(most, Number(id.slice(1))), 0);
  const findings = remarks.map((remark, index) => ({
    id: `F${highest + index + 1}`,
    step,
    round: round.dag.version,
    tree,
    ...remark,
    summary: session.mask(remark.summary),
    call,
  }));
  appendFindings(session.workspace.home, docket.review, findings);
  return findings.map(({ id }) => id);
}

/** Says that a step is done. With no claim, the step is left to whoever drives. */
export type Worker = (step: ReviewStep) => Claim | undefined | Promise<Claim | undefined>;

/** Runs the review graph from its first step that is not done. A claim counts only if its postcondition holds. */
export async function runRound(docket: Docket, work: Worker): Promise<Unmet | 'waiting' | undefined> {
  let round = roundOf(docket);

  const handle: Handler<Unmet | 'waiting'> = async ({ id }) => {
    const claim = await work(id as ReviewStep);
    if (!claim) return { halt: 'waiting', detail: `waits for \`b3ubot done ${id}\`` };
    const unmet = unmetBy(claim, round, docket.findings, docket.tree);
    if (unmet) return { halt: unmet, detail: unmet.cause };
    if (id === LAST_STEP) {
      round = { ...round, tree: docket.tree };
      return { detail: 'no finding is open' };
    }
    round = { ...round, produced: { ...round.produced, [id]: claim.produced ?? 0 } };
    return { detail: `produced=${claim.produced}` };
  };

  return runFrontier(round.dag, {
    handlers: { reading: handle, resolution: handle },
    save(dag) {
      round = { ...round, dag };
      saveRound(docket, round);
    },
    now,
  });
}
