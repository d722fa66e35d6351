import * as z from 'zod/mini';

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
