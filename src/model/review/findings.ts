import type * as z from 'zod/mini';
import { placeOf } from '../evidence/wording.ts';
import type { raisedSchema, remarkSchema, resolutionSchema } from './schemas.ts';

export type Remark = z.infer<typeof remarkSchema>;

export type Resolution = z.infer<typeof resolutionSchema>;

export type Finding = z.infer<typeof raisedSchema> & { resolution?: Resolution };

export const FINDING_STATUSES = ['open', 'fixed', 'dismissed'] as const;
type FindingStatus = (typeof FINDING_STATUSES)[number];

/** A fix is gone once the tree is again the one that had the fault. */
export function statusOf({ resolution, tree: foundIn }: Finding, tree: string | null): FindingStatus {
  if (!resolution || (resolution.status === 'fixed' && tree === foundIn)) return 'open';
  return resolution.status;
}

export function openAmong(findings: readonly Finding[], tree: string): Finding[] {
  return findings.filter((finding) => statusOf(finding, tree) === 'open');
}

/** "F1 (robustness) src/a.ts:3: an empty list throws". */
export function findingText(finding: Remark & Pick<Finding, 'id' | 'step'>): string {
  const place = placeOf(finding);
  return `${finding.id} (${finding.step})${place && ` ${place}`}: ${finding.summary}`;
}
