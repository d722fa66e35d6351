import { defineCheck } from '../../core/check.ts';
import type { SandboxSettings } from '../../core/config/sandbox.ts';
import { sandboxSettings } from '../../core/config/sandbox.ts';
import { CONFIG_FILE, configuredChecks } from '../../core/config/schema.ts';
import { type GateResult, unreached, type Weakening } from '../../core/gate-result.ts';
import { hashJson } from '../../os/digest.ts';
import { readChanges } from '../../repo/trees.ts';
import { readTreeConfig } from '../../session/config.ts';
import type { Session } from '../../session/session.ts';
import type { RunContext } from '../context.ts';
import { detectInTree } from '../gates.ts';
import type { Plan } from '../plan.ts';
import { allowanceRule, findWeakenedRules, SANDBOX_RULE, type TreeRules, toolMatcher } from './policy.ts';
import { mergeWeakenings } from './weakenings.ts';

const POLICY_GATE = { id: 'policy', check: defineCheck({ name: CONFIG_FILE, tier: 'T0', use: 'command' }) };

/** A gate that is there only when the change asks less of the project than before. */
export function policyGate(context: RunContext, plan: Plan): () => GateResult[] {
  const references = [context.base, ...context.held.map(({ tree }) => tree)];
  const found = references.flatMap((since) =>
    since === context.tree ? [] : findWeakeningsSince(context, plan, since),
  );
  const weakenings = mergeWeakenings(context, found);
  // A project may have a check of its own by that name, and gates are told apart by their ids.
  const id = plan.planned?.includes(POLICY_GATE.id) ? `[${POLICY_GATE.id}]` : POLICY_GATE.id;
  return () => (weakenings.length === 0 ? [] : [{ ...resultOf(context, weakenings), id }]);
}

function resultOf(context: RunContext, weakenings: readonly Weakening[]): GateResult {
  const weakened = weakenings.filter((weakening) => !context.policy.accepts(weakening));
  const list = (some: readonly Weakening[]): string =>
    some.map(({ id, message }) => `${id} (${message})`).join(', ');
  const detail = weakened.length > 0 ? list(weakened) : `accepted by a person: ${list(weakenings)}`;
  const accepted = weakenings.filter((weakening) => !weakened.includes(weakening));
  return {
    ...unreached(POLICY_GATE),
    verdict: weakened.length > 0 ? 'weakened' : 'pass',
    detail,
    weakened,
    accepted,
  };
}

function findWeakeningsSince(
  { executor: { workspace }, tree }: RunContext,
  { isDetected }: Plan,
  since: string,
): Weakening[] {
  const [before, after] = [readTreeConfig(workspace, since), readTreeConfig(workspace, tree)];
  const namesChecks = configuredChecks(after ?? {}).length > 0;
  const rulesOf = (config: TreeRules['config'], of: string): TreeRules => {
    const named = configuredChecks(config);
    return {
      config,
      checks: named.length === 0 && (isDetected || namesChecks) ? detectInTree(workspace, of) : named,
    };
  };
  // Where nothing judged before, a first config loosens nothing.
  if (!before && after && detectInTree(workspace, since).length === 0) return [];
  // With no config at all, the only rules are those of CI.
  if (!before && !after && !(isDetected && detectInTree(workspace, since).some(({ ci }) => ci))) return [];
  const former = rulesOf(before ?? {}, since);
  const weakenedRules = findWeakenedRules(
    before || after ? former : { ...former, checks: former.checks.filter(({ ci }) => ci) },
    rulesOf(after ?? {}, tree),
    toolMatcher(workspace, tree),
  );
  if (weakenedRules.length === 0) return [];
  const edits = readChanges(workspace, since, tree).filter(({ path }) => path === CONFIG_FILE);
  return weakenedRules.map(({ id, message }) => ({
    id,
    message,
    cause: 'policy',
    edits: edits.map(({ path }) => path),
    since,
    key: hashJson([id, edits.length > 0 ? edits : since]),
  }));
}

/** The sandbox's settings less what no person has accepted yet, since old code would run before one is asked. */
export function acceptedSandbox(
  { workspace, shell }: Session,
  { target: { config } }: Plan,
  policy: readonly GateResult[],
): SandboxSettings {
  const pending = new Map(policy.flatMap(({ weakened }) => weakened).map(({ id, since }) => [id, since]));
  const loweredSince = pending.get(SANDBOX_RULE);
  const { sandbox } = loweredSince === undefined ? config : (readTreeConfig(workspace, loweredSince) ?? {});
  const sandbox_allow = config.sandbox_allow?.filter((entry) => !pending.has(allowanceRule(entry)));
  return sandboxSettings({ sandbox, sandbox_allow }, shell);
}
