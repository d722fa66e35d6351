import * as z from 'zod/mini';
import { clip, firstLine } from './text.ts';

/** Why a step of CI is not run here, with the words that sum it up. */
const REASONS = {
  not_installed: 'not installed',
  service: 'needs a service',
  secret: 'needs a secret',
  earlier_step: 'needs an earlier step',
  network: 'needs the network',
  unresolved: 'not resolved',
  unreadable: 'not readable',
  unknown: 'not known as a check',
  platform: 'for another system',
  conditional: 'not run on a change',
  advisory: 'allowed to fail',
  rewrites: 'rewrites',
  installs: 'installs',
  publishes: 'publishes',
} as const;
export type NotRunReason = keyof typeof REASONS;

export const lackSchema = z.object({
  reason: z.enum(Object.keys(REASONS) as NotRunReason[]),
  detail: z.optional(z.string()),
  remedy: z.optional(z.string()),
});
export type Lack = z.infer<typeof lackSchema>;

export const notRunSchema = z.object({
  command: z.string(),
  ...lackSchema.shape,
  file: z.string(),
  job: z.optional(z.string()),
  /** The step as it is written, if the command is only a part of it. */
  step: z.optional(z.string()),
  /** The gate that it would be. */
  id: z.optional(z.string()),
});
export type NotRun = z.infer<typeof notRunSchema>;

const MOST_NAMED = 3;

/** What is most likely a check comes first. */
export function sortNotRun(steps: readonly NotRun[]): NotRun[] {
  return Object.keys(REASONS).flatMap((reason) => steps.filter((step) => step.reason === reason));
}

export function describeLack({ reason, detail, remedy }: Lack): string {
  return `${REASONS[reason]}${detail ? `: ${detail}` : ''}${remedy ? `; ${remedy}` : ''}`;
}

/** One line, to stand beside a green. */
export function summariseNotRun(all: readonly NotRun[] = []): string | undefined {
  const steps = all.filter(mayFailAChange);
  if (steps.length === 0) return undefined;
  const named = sortNotRun(steps)
    .slice(0, MOST_NAMED)
    .map(({ id, command, reason }) => `${id ?? clip(firstLine(command), 40)} (${REASONS[reason]})`);
  const more =
    steps.length > MOST_NAMED ? `, and ${steps.length - MOST_NAMED} more that \`b3ubot gates\` lists` : '';
  return `Not run from CI: ${named.join(', ')}${more}`;
}

/** Installing and publishing say nothing of a change, so only the full list has them. */
export function mayFailAChange({ reason }: Lack): boolean {
  return reason !== 'installs' && reason !== 'publishes';
}
