import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import type { Gate } from '../../core/check.ts';
import { checkHash } from '../../core/check.ts';
import type { GateResult } from '../../core/gate-result.ts';
import { gateResultSchema } from '../../core/gate-result.ts';
import { hashJson } from '../../os/digest.ts';
import { BUILD, cacheEntry } from '../../store/cache.ts';
import type { PlannedGate, RunContext } from '../context.ts';
import type { Plan } from '../plan.ts';
import { readToolchainHash } from './toolchain.ts';

const fingerprintSchema = z.object({
  /** The base, and the other trees whose tests must still hold. */
  references: z.string(),
  /** What the check can read beyond the tree. */
  disk: z.string(),
  check: z.string(),
  environment: z.string(),
  /** The programs, their packages, and this build of b3ubot. */
  toolchain: z.string(),
  policy: z.string(),
});

/** All that a gate's verdict on one tree depends on, in named parts, so that a miss can be explained. */
export type Fingerprint = z.infer<typeof fingerprintSchema>;

const cachedSchema = z.array(z.object({ fingerprint: fingerprintSchema, result: gateResultSchema }));

interface CachedResults {
  isEmpty: boolean;
  find(fingerprint: Fingerprint): GateResult | undefined;
  add(fingerprint: Fingerprint, result: GateResult): void;
  drop(): void;
}

/**
 * The passes of a gate on this tree, if it is one that can be reused. They are dropped together, so a later
 * run that fails or is interrupted, under whatever fingerprint, leaves no earlier pass looking current.
 */
export function openCachedResults(
  { executor, tree }: RunContext,
  { check }: Gate,
): CachedResults | undefined {
  // Scripts and oracles may look at anything, and `ledger_roundtrip` reads files that no tree holds.
  if (check.tier === 'T2' || check.tier === 'T3' || check.use === 'ledger_roundtrip') return undefined;
  const entry = cacheEntry(
    executor.workspace.home,
    'passes',
    [tree, check.name, checkHash(check)],
    cachedSchema,
  );
  const cached = entry.get() ?? [];
  return {
    isEmpty: cached.length === 0,
    find: (wanted) => cached.findLast(({ fingerprint }) => isDeepStrictEqual(fingerprint, wanted))?.result,
    add: (fingerprint, result) => void entry.set([...cached.slice(-7), { fingerprint, result }]),
    drop: entry.drop,
  };
}

export function readFingerprint(
  { target: { config, oldFailures }, treatments, mayChange }: Plan,
  context: RunContext,
  { check, formerly }: PlannedGate,
  disk: string,
): Fingerprint {
  const { executor, base, held, repaired, prove } = context;
  // Only a waiver turns red into a pass, so a pass of `verify` serves `check` too.
  const waivers = Object.values(treatments).map(
    (treatment) => treatment === 'waived' && (oldFailures?.key ?? true),
  );
  return {
    references: hashJson([base, held, repaired]),
    disk,
    check: hashJson([check, formerly]),
    environment: hashJson(executor.env),
    toolchain: hashJson([BUILD, readToolchainHash(executor, check)]),
    policy: hashJson([
      waivers,
      mayChange,
      config.flaky,
      config.protect,
      config.allow,
      prove,
      executor.sandbox,
    ]),
  };
}
