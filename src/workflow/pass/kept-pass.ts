import * as z from 'zod/mini';
import type { Hearing, PlannedGate } from '../../checks/hearing.ts';
import { surroundingsOf } from '../../checks/toolchain.ts';
import { substanceOf } from '../../model/check.ts';
import { type GateResult, gateResultSchema } from '../../model/gate-result.ts';
import { cacheEntry, RELEASE } from '../../store/cache.ts';
import { digestOf } from '../../system/digest.ts';
import type { Plan } from './plan.ts';

const passesByTerms = z.record(z.string(), gateResultSchema);

interface KeptPass {
  get(disk: string): GateResult | undefined;
  set(disk: string, result: GateResult): void;
  drop(): void;
}

/**
 * The pass of a gate on this tree, if it was judged on the same terms. A check has one place for each tree,
 * so a later run that fails or is interrupted, on whatever terms, leaves no earlier pass looking current.
 */
export function keptPass(plan: Plan, hearing: Hearing, gate: PlannedGate): KeptPass | undefined {
  const { check } = gate;
  // Scripts and oracles may look at anything, and `ledger_roundtrip` reads files that no tree holds.
  if (check.tier === 'T2' || check.tier === 'T3' || check.use === 'ledger_roundtrip') return undefined;
  const place = [hearing.tree, check.name, substanceOf(check)];
  const entry = cacheEntry(hearing.lab.workspace.home, 'passes', place, passesByTerms);
  const terms = termsOf(plan, hearing, gate);
  const kept = entry.get() ?? {};
  return {
    get: (disk) => kept[terms + disk],
    set: (disk, result) => void entry.set({ ...kept, [terms + disk]: result }),
    drop: entry.drop,
  };
}

function termsOf(
  { config, treatments, mayChange }: Plan,
  hearing: Hearing,
  { check, formerly }: PlannedGate,
): string {
  const { lab, base, held, repaired, prove } = hearing;
  // Only a waiver turns red into a pass, so a pass of `verify` serves `check` too.
  const waivers = Object.values(treatments).map((treatment) => treatment === 'waived');
  const rules = [waivers, mayChange, config.flaky, config.protect, config.allow, prove];
  return digestOf([RELEASE, base, held, repaired, check, formerly, rules, surroundingsOf(lab, check)]);
}
