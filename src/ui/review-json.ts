import { dueIn, type Standing } from '../model/review/due.ts';
import { type Finding, statusOf } from '../model/review/findings.ts';
import { roundFor } from '../model/review/steps.ts';

export function reviewJson(standing: Standing): object {
  const { mode, review, findings, tree } = standing;
  const { verify_loops, reflexion_used, last_verdict, history } = review;
  const due = dueIn(standing);
  const round = roundFor(review, findings, tree);
  return {
    mode,
    cleared: due.kind === 'nothing',
    due: due.kind === 'step' ? due.step : due.kind,
    base: review.base.tree,
    tree,
    verify_loops,
    reflexion_used,
    last_verdict,
    history,
    steps: round?.dag.nodes.map(({ id, status }) => ({ id, status, produced: round.produced[id] })) ?? [],
    findings: findings.map((finding) => findingJson(finding, tree)),
  };
}

export function findingJson(finding: Finding, tree: string | null): object {
  const { id, step, round, summary, file, line, resolution } = finding;
  return {
    id,
    step,
    round,
    summary,
    file,
    line,
    status: statusOf(finding, tree),
    reason: resolution?.reason,
  };
}
