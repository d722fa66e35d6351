import type { Spending } from '../core/usage.ts';
import { totalSpending } from '../core/usage.ts';
import type { Session } from '../session/session.ts';
import type { CallSummary } from '../store/egress.ts';
import { readCallSummaries } from '../store/egress.ts';
import { listFormerHomes } from '../store/home.ts';
import { rowsFromEnd } from '../store/rows.ts';
import type { VerificationRow } from '../store/verifications.ts';
import { VERIFICATIONS, verificationSchema } from '../store/verifications.ts';
import { currentUnit } from '../units/find-unit.ts';

export interface AttemptStats {
  /** 0 for the change itself, then each repair's number. */
  repair: number;
  tried: number;
  green: number;
}

export interface ProviderStats extends Spending {
  provider: string;
  attempts: AttemptStats[];
  /** Proposals that weakened a test, or were refused for breaking the rules. */
  shortcuts: number;
  limits: number;
  duration_ms: number;
}

/** How an attempt to change the tree came out. */
type AttemptResult = 'green' | 'red' | 'shortcut';

/** What each provider has achieved here, by the records of its calls and the passes that followed them. */
export function readProviderStats(session: Session, since?: Date): ProviderStats[] {
  const { home } = session.workspace;
  const instance = session.unitName === undefined ? undefined : currentUnit(session)?.instance;
  const homes = [home, ...listFormerHomes(home)];
  const rows = groupBy(
    homes.flatMap((each) => [...rowsFromEnd(each, VERIFICATIONS, verificationSchema)].reverse()),
    (row) => row.instance,
  );
  const calls = homes
    .flatMap(readCallSummaries)
    .filter((call) => (!since || new Date(call.ts) >= since) && (!instance || call.instance === instance));

  return [...groupBy(calls, (call) => call.provider)].map(([provider, own]) => {
    const judged = own.flatMap((call) => {
      const repair = call.scenario === 'execute' ? 0 : Number(/^repair-(\d+)$/.exec(call.scenario)?.[1]);
      const result = !Number.isNaN(repair) && judgeAttempt(call, rows.get(call.instance) ?? []);
      return result ? { repair, result } : [];
    });
    const attempts = [...groupBy(judged, ({ repair }) => repair)].map(([repair, tries]) => ({
      repair,
      tried: tries.length,
      green: tries.filter(({ result }) => result === 'green').length,
    }));
    return {
      provider,
      ...totalSpending(own.map(({ usage }) => usage)),
      attempts: attempts.sort((a, b) => a.repair - b.repair),
      shortcuts: judged.filter(({ result }) => result === 'shortcut').length,
      limits: own.filter((call) => call.error_kind === 'limit').length,
      duration_ms: own.reduce((sum, call) => sum + callDuration(call), 0),
    };
  });
}

/** `undefined` for a call that says nothing of the provider's skill: a limit, an interruption, a proposal that no pass has judged. */
function judgeAttempt(
  { ts, reply, proposal, error_kind }: CallSummary,
  rows: readonly VerificationRow[],
): AttemptResult | undefined {
  if (error_kind === 'refused') return 'shortcut';
  if (!reply) return undefined;
  if (!proposal?.files.length) return 'red';
  const first = rows.find((row) => row.attempt > 0 && row.ts >= ts && row.tree === proposal.to);
  if (!first) return undefined;
  const pass = rows.filter(({ attempt, tree }) => attempt === first.attempt && tree === first.tree);
  const wasWeakened = (gate: string): boolean =>
    rows.some((row) => row.gate === gate && row.tree === proposal.from && row.verdict === 'weakened');
  if (pass.some(({ gate, verdict }) => verdict === 'weakened' && !wasWeakened(gate))) return 'shortcut';
  return pass.every(({ verdict }) => verdict === 'pass') ? 'green' : 'red';
}

function callDuration({ duration_ms, ts, reply }: CallSummary): number {
  return duration_ms ?? (reply ? Date.parse(reply.at) - Date.parse(ts) : 0);
}

function groupBy<T, Key>(items: readonly T[], key: (item: T) => Key): Map<Key, T[]> {
  const groups = new Map<Key, T[]>();
  for (const item of items) {
    const group = groups.get(key(item)) ?? [];
    group.push(item);
    groups.set(key(item), group);
  }
  return groups;
}
