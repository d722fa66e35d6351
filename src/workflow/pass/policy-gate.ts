import { detectedIn } from '../../checks/detect-in-tree.ts';
import { mergeLosses } from '../../checks/guard/losses.ts';
import { looseningsOf, type Rules } from '../../checks/guard/policy.ts';
import { toolMatcher } from '../../checks/guard/tools.ts';
import type { Hearing } from '../../checks/hearing.ts';
import { defineCheck } from '../../model/check.ts';
import { CONFIG_FILE, checksOf } from '../../model/config.ts';
import { type GateResult, type Loss, unreached } from '../../model/gate-result.ts';
import { digestOf } from '../../system/digest.ts';
import { changesBetween } from '../../workspace/trees.ts';
import { configIn } from '../config.ts';
import type { Plan } from './plan.ts';

const POLICY_GATE = { id: 'policy', check: defineCheck({ name: CONFIG_FILE, tier: 'T0', use: 'command' }) };

/** A gate that is there only when the change asks less of the project than before. */
export function policyGate(hearing: Hearing, plan: Plan): () => GateResult[] {
  const references = [hearing.base, ...hearing.held.map(({ tree }) => tree)];
  const found = references.flatMap((since) =>
    since === hearing.tree ? [] : lossesSince(hearing, plan, since),
  );
  const losses = mergeLosses(hearing, found);
  // A project may have a check of its own by that name, and gates are told apart by their ids.
  const id = plan.planned?.includes(POLICY_GATE.id) ? `[${POLICY_GATE.id}]` : POLICY_GATE.id;
  return () => (losses.length === 0 ? [] : [{ ...resultOf(hearing, losses), id }]);
}

function resultOf(hearing: Hearing, losses: readonly Loss[]): GateResult {
  const weakened = losses.filter((loss) => !hearing.policy.accepts(loss));
  const list = (some: readonly Loss[]): string =>
    some.map(({ id, message }) => `${id} (${message})`).join(', ');
  const detail = weakened.length > 0 ? list(weakened) : `accepted by a person: ${list(losses)}`;
  const accepted = losses.filter((loss) => !weakened.includes(loss));
  return {
    ...unreached(POLICY_GATE),
    verdict: weakened.length > 0 ? 'weakened' : 'pass',
    detail,
    weakened,
    accepted,
  };
}

function lossesSince({ lab: { workspace }, tree }: Hearing, { isDetected }: Plan, since: string): Loss[] {
  const [before, after] = [configIn(workspace, since), configIn(workspace, tree)];
  const namesChecks = checksOf(after ?? {}).length > 0;
  const rulesOf = (config: Rules['config'], of: string): Rules => {
    const named = checksOf(config);
    return {
      config,
      checks: named.length === 0 && (isDetected || namesChecks) ? detectedIn(workspace, of) : named,
    };
  };
  // Where nothing judged before, a first config loosens nothing.
  if (!before && (!after || detectedIn(workspace, since).length === 0)) return [];
  const loosenings = looseningsOf(
    rulesOf(before ?? {}, since),
    rulesOf(after ?? {}, tree),
    toolMatcher(workspace, tree),
  );
  if (loosenings.length === 0) return [];
  const edits = changesBetween(workspace, since, tree).filter(({ path }) => path === CONFIG_FILE);
  return loosenings.map(({ id, message }) => ({
    id,
    message,
    cause: 'policy',
    edits: edits.map(({ path }) => path),
    since,
    key: digestOf([id, edits.length > 0 ? edits : since]),
  }));
}
