import type { Config } from './config.ts';
import { totalSpending, type Usage } from './usage.ts';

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
