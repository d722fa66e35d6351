import * as z from 'zod/mini';
import { describeDue, dueIn, type Standing } from './due.ts';
import { FINDING_STATUSES, type Finding, raisedSchema, statusOf } from './findings.ts';
import { reviewSchema } from './review.ts';
import { roundFor } from './steps.ts';

const { verify_loops, reflexion_used, last_verdict, history } = reviewSchema.shape;

const findingSchema = z.object({
  ...z.omit(raisedSchema, { tree: true, call: true }).shape,
  status: z.enum(FINDING_STATUSES),
  reason: z.optional(z.string()),
});
export type FindingEvidence = z.infer<typeof findingSchema>;

/** A review as reports and `--json` show it. */
export const reviewEvidenceSchema = z.object({
  mode: z.string(),
  cleared: z.boolean(),
  /** Where it stands, in a clause. */
  detail: z.string(),
  verify_loops,
  reflexion_used,
  last_verdict,
  history,
  steps: z.array(z.object({ id: z.string(), status: z.string(), produced: z.optional(z.number()) })),
  findings: z.array(findingSchema),
});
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
