import * as z from 'zod/mini';
import { checkHash } from '../../core/check.ts';
import { type GateResult, gateResultSchema } from '../../core/gate-result.ts';
import { hashJson } from '../../os/digest.ts';
import { BUILD, cacheEntry } from '../../store/cache.ts';
import type { PlannedGate, RunContext } from '../context.ts';
import type { Plan } from '../plan.ts';
import { readToolchainHash } from './toolchain.ts';

const passesByTerms = z.record(z.string(), gateResultSchema);

interface CachedResult {
  get(disk: string): GateResult | undefined;
  set(disk: string, result: GateResult): void;
  drop(): void;
}

/**
 * The pass of a gate on this tree, if it was judged on the same terms. A check has one place for each tree,
 * so a later run that fails or is interrupted, on whatever terms, leaves no earlier pass looking current.
 */
export function cachedResult(plan: Plan, context: RunContext, gate: PlannedGate): CachedResult | undefined {
  const { check } = gate;
  // Scripts and oracles may look at anything, and `ledger_roundtrip` reads files that no tree holds.
  if (check.tier === 'T2' || check.tier === 'T3' || check.use === 'ledger_roundtrip') return undefined;
  const place = [context.tree, check.name, checkHash(check)];
  const entry = cacheEntry(context.executor.workspace.home, 'passes', place, passesByTerms);
  const terms = cacheKey(plan, context, gate);
  const kept = entry.get() ?? {};
  return {
    get: (disk) => kept[terms + disk],
    set: (disk, result) => void entry.set({ ...kept, [terms + disk]: result }),
    drop: entry.drop,
  };
}

function cacheKey(
  { config, treatments, mayChange }: Plan,
  context: RunContext,
  { check, formerly }: PlannedGate,
): string {
  const { executor, base, held, repaired, prove } = context;
  // Only a waiver turns red into a pass, so a pass of `verify` serves `check` too.
  const waivers = Object.values(treatments).map((treatment) => treatment === 'waived');
  const rules = [waivers, mayChange, config.flaky, config.protect, config.allow, prove];
  return hashJson([BUILD, base, held, repaired, check, formerly, rules, readToolchainHash(executor, check)]);
}
