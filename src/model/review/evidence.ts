import type * as z from 'zod/mini';
import { describeDue, dueIn, type Standing } from './due.ts';
import { type Finding, statusOf } from './findings.ts';
import type { findingEvidenceSchema, reviewEvidenceSchema } from './schemas.ts';
import { roundFor } from './steps.ts';

export type FindingEvidence = z.infer<typeof findingEvidenceSchema>;

export type ReviewEvidence = z.infer<typeof reviewEvidenceSchema>;

export function reviewEvidenceOf(standing: Standing): ReviewEvidence {
  const { mode, review, findings, tree } = standing;
  const { verify_loops, reflexion_used, last_verdict, history } = review;
  const due = dueIn(standing);
  const round = roundFor(review, findings, tree);
  return {
    mode,
    cleared: due.kind === 'nothing',
    detail: describeDue(due, review),
    verify_loops,
    reflexion_used,
    last_verdict,
    history,
    steps: round?.dag.nodes.map(({ id, status }) => ({ id, status, produced: round.produced[id] })) ?? [],
    findings: findings.map((finding) => findingEvidenceOf(finding, tree)),
  };
}

export function findingEvidenceOf(finding: Finding, tree: string | null): FindingEvidence {
  const { id, step, round, summary, file, line, resolution } = finding;
  const status = statusOf(finding, tree);
  return {
    id,
    step,
    round,
    summary,
    file,
    line,
    status,
    reason: status === 'open' ? undefined : resolution?.reason,
  };
}
