import * as z from 'zod/mini';
import type { Config } from './config/schema.ts';

/** What a provider reported of one call. An absent figure is unknown, not zero. */
export const usageSchema = z.object({
  input_tokens: z.optional(z.number()),
  output_tokens: z.optional(z.number()),
  usd: z.optional(z.number()),
});
export type Usage = z.infer<typeof usageSchema>;

export interface Spending {
  calls: number;
  /** `null` when no call reported it. */
  tokens: number | null;
  usd: number | null;
}

export function totalSpending(calls: readonly Usage[]): Spending {
  return {
    calls: calls.length,
    tokens: sumKnown(calls.flatMap((usage) => [usage.input_tokens, usage.output_tokens])),
    usd: sumKnown(calls.map((usage) => usage.usd)),
  };
}

function sumKnown(figures: readonly (number | undefined)[]): number | null {
  const known = figures.filter((figure) => figure !== undefined);
  return known.length === 0 ? null : known.reduce((sum, figure) => sum + figure, 0);
}

/** Why no further call may be made, if one of the config's budgets is used up. */
export function budgetSpent({ budget = {} }: Config, calls: readonly Usage[]): string | undefined {
  const { tokens, usd } = totalSpending(calls);
  if (budget.tokens !== undefined && (tokens ?? 0) >= budget.tokens) {
    return `budget.tokens is spent (${tokens ?? 0} of ${budget.tokens})`;
  }
  if (budget.usd !== undefined && (usd ?? 0) >= budget.usd) {
    return `budget.usd is spent ($${(usd ?? 0).toFixed(2)} of $${budget.usd})`;
  }
  return undefined;
}
