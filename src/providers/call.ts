import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, configuredChecks } from '../core/config/schema.ts';
import { EnvironmentError, errorMessage, UsageError } from '../core/errors.ts';
import type { Patch, Proposal } from '../core/unit.ts';
import { proposalSchema } from '../core/unit.ts';
import { budgetSpent } from '../core/usage.ts';
import { makeFolder, remove } from '../os/files.ts';
import { stopwatch } from '../os/time.ts';
import type { ProposalRules } from '../repo/proposal.ts';
import { RefusedProposalError } from '../repo/proposal.ts';
import { processScratch } from '../repo/scratch/area.ts';
import { applyToCopy, type ProviderCopy, withProviderCopy } from '../repo/scratch/for-provider.ts';
import { personsWorkspace } from '../repo/workspace.ts';
import { heldOutPaths } from '../session/config.ts';
import { now, type Session } from '../session/session.ts';
import { cacheEntry } from '../store/cache.ts';
import type { SavedConversation } from '../store/egress.ts';
import { type Egress, findEgress, newRunId, readEgress, saveEgress } from '../store/egress.ts';
import type { Home } from '../store/home.ts';
import { newRowHead } from '../store/rows.ts';
import { UnfinishedError, UsageLimitError } from './errors.ts';
import type { ProviderContext } from './kind.ts';
import { untilNotLimited } from './limits.ts';
import { asData, prompt } from './prompts.ts';
import type { Provider, ProviderReply, Request } from './provider.ts';
import { confineProvider } from './sandbox.ts';

export interface ProviderCall extends Pick<Request, 'role' | 'scenario' | 'revision'> {
  provider: Provider;
  config: Config;
  unit: { id: string; instance: string };
  /** What people are told that it is doing. */
  task: string;
  tree: string;
  /** Who may take over at a usage limit. The config's `fallback:` by default. */
  fallback?: readonly string[];
  /** The unit's earlier calls, whose conversation this one may go on with. */
  earlier?: readonly { id: string }[];
  /** Edits that are in the copy from the start, and count as part of what it proposes. */
  startsFrom?: Patch;
  /** The prompt, in parts. */
  context: readonly string[];
  /** Looks at the copy before the call, and gives the way to read the result off it afterwards. */
  watch?(copy: ProviderCopy, rules: ProposalRules): () => Promise<CallResult>;
}

interface CallResult {
  proposal?: Proposal;
  text?: string;
}

const SILENCE_MS = 2 * 60_000;

function providerContext({ shell, workspace, prompter }: Session, config: Config): ProviderContext {
  return { config, shell, workspace: personsWorkspace(workspace).root, relay: prompter?.relay };
}

/** b3ubot never picks a provider by itself. */
export async function chosenProvider(
  session: Session,
  config: Config,
  name = session.options.provider ?? config.provider,
): Promise<Provider | undefined> {
  if (name === undefined) return undefined;
  return (await import('./registry.ts')).chooseProvider(name, providerContext(session, config));
}

export function drafterName({ options }: Session, config: Config): string | undefined {
  return options.provider ?? config.drafter ?? config.provider;
}

/** Who takes each repair in turn. `--provider` stands for every role. */
export function repairerNames({ options }: Session, config: Config): string[] {
  return [options.provider ?? config.repairer ?? config.provider ?? []].flat();
}

/** The first repair is number 1, and the last name takes all that are beyond the list. */
export function repairerName(session: Session, config: Config, repair: number): string | undefined {
  return repairerNames(session, config).slice(0, repair).at(-1);
}

/** The providers that would work here unattended. */
export async function usableProviders(session: Session, config: Config): Promise<string[]> {
  const { surveyProviders } = await import('./registry.ts');
  return surveyProviders({ ...providerContext(session, config), relay: undefined }).flatMap(
    ({ name, usable }) => (usable ? name : []),
  );
}

export async function noProvider(session: Session, config: Config, command: string): Promise<UsageError> {
  const usable = await usableProviders(session, config);
  const known = usable.length > 0 ? ` Usable here: ${usable.join(', ')}.` : '';
  return new UsageError(
    `no provider is named, and b3ubot never picks one by itself.${known}`,
    `${command} --provider ${usable[0] ?? 'NAME'}   (or edit by hand, then: ${command} --adopt)`,
  );
}

/** One call in a scratch copy. Its egress record is on disk before anything is sent, and holds all that came back. */
async function callProvider(session: Session, id: string, call: ProviderCall): Promise<Egress> {
  const { workspace, emit, calls } = session;
  const { provider, config, unit, tree } = call;
  const hidden = heldOutPaths(workspace.root, configuredChecks(config));
  // The edits of a call that met a usage limit, for whoever goes on: a fallback, or the same provider later.
  const begun = cacheEntry(workspace.home, 'begun-edits', [unit.instance, call.role, tree], proposalSchema);
  const edits = begun.get();
  const context = [
    ...call.context,
    ...(edits ? [prompt('begun', { files: asData(edits.files.join('\n')) })] : []),
  ];

  requireBudget(session, config);
  if (provider.notice && calls.length === 0) emit({ kind: 'note', text: provider.notice });
  emit({ kind: 'call-started', provider: provider.label, task: call.task });
  return withProviderCopy(workspace, tree, hidden, async (copy) => {
    const readResult = call.watch?.(copy, { leftovers: provider.leftovers, hidden }) ?? (async () => ({}));
    const start = edits ?? call.startsFrom;
    const files = start ? await applyToCopy(workspace, copy, start) : copy.files;
    const record = new CallRecord(session, id, call, context);
    try {
      const reply = await sendRequest(session, call, { ...copy, files }, record);
      begun.drop();
      return await record.finish(reply, readResult);
    } catch (error) {
      const isLimit = error instanceof UsageLimitError;
      // Edits that break the rules are dropped, and what stopped the provider is told.
      const { proposal }: CallResult =
        isLimit || error instanceof UnfinishedError ? await readResult().catch(() => ({})) : {};
      if (proposal?.files.length && isLimit) begun.set(proposal);
      if (proposal?.files.length && error instanceof UnfinishedError) {
        begun.drop();
        emit({
          kind: 'warning',
          text: `${error.summary} Its edits so far are proposed as unfinished, and the gates will decide.`,
        });
        return record.save({
          reply: { text: session.mask(error.message), at: now() },
          proposal,
          unfinished: error.summary,
        });
      }
      record.fail(error);
      throw error;
    }
  });
}

function requireBudget({ calls }: Session, config: Config): void {
  const spent = budgetSpent(config, calls);
  if (spent) throw new EnvironmentError(spent, 'raise `budget:` in b3ubot.yaml, then run this again');
}

async function sendRequest(
  session: Session,
  call: ProviderCall,
  copy: ProviderCopy,
  record: CallRecord,
): Promise<ProviderReply> {
  const { workspace, mask, emit, calls, signal } = session;
  const { provider, config, role, scenario, revision, earlier = [] } = call;
  const tmp = mkdtempSync(join(makeFolder(processScratch(workspace)), 'call-'));
  const place = calls.push({}) - 1;
  const elapsed = stopwatch();
  let silences = 0;
  const silence = setInterval(() => {
    const line = `Nothing heard for ${(++silences * SILENCE_MS) / 60_000} min. It may be waiting for its model.`;
    if (!provider.isPerson) emit({ kind: 'activity', line });
  }, SILENCE_MS);
  try {
    return await provider.call({
      ...{ role, scenario, revision, tmp, signal, mask },
      prompt: record.egress.prompt,
      folder: copy.root,
      files: copy.files,
      conversation: findConversation(workspace.home, earlier, provider),
      async exec(launch) {
        const { sandbox, held } = await confineProvider(session, config, [copy.slot, tmp], launch);
        record.save({ sandbox: held });
        return session.exec({ ...launch, env: await copy.environment(launch.env), sandbox });
      },
      onActivity(line) {
        silences = 0;
        silence.refresh();
        emit({ kind: 'activity', line });
      },
      onSend(text) {
        requireBudget(session, config);
        record.save({ sent: [...record.egress.sent, mask(text)] });
      },
      onUsage(usage) {
        calls[place] = usage;
        record.save({ usage });
      },
      onConversation(conversation) {
        if (role === 'edit') record.save({ conversation });
      },
    });
  } finally {
    clearInterval(silence);
    record.egress.duration_ms = elapsed();
    remove(tmp);
  }
}

function findConversation(
  home: Home,
  calls: readonly { id: string }[],
  { label }: Provider,
): SavedConversation | undefined {
  for (const { id } of calls.toReversed()) {
    const egress = findEgress(home, id);
    if (egress?.provider === label && egress.conversation) return egress.conversation;
  }
  return undefined;
}

/** The egress record of a call that is under way. */
class CallRecord {
  egress: Egress;
  readonly #session: Session;

  constructor(
    session: Session,
    id: string,
    { unit, provider, scenario }: ProviderCall,
    parts: readonly string[],
  ) {
    const context = parts.map(session.mask);
    const subject = { id, uow: unit.id, instance: unit.instance, provider: provider.label, scenario };
    this.#session = session;
    this.egress = {
      ...newRowHead(session.workspace.home),
      ...subject,
      context,
      prompt: context.join('\n\n'),
      sent: [],
      usage: {},
    };
    this.save({});
  }

  save(changes: Partial<Egress>): Egress {
    this.egress = { ...this.egress, ...changes };
    saveEgress(this.#session.workspace.home, this.egress);
    return this.egress;
  }

  async finish({ text, gaveUp }: ProviderReply, readResult: () => Promise<CallResult>): Promise<Egress> {
    const { mask } = this.#session;
    const reply = { text: mask(text), gave_up: gaveUp && mask(gaveUp), at: now() };
    // Kept with the error, if the proposal is refused.
    this.egress.reply = reply;
    const result = gaveUp === undefined ? await readResult() : {};
    return this.save({ reply: { ...reply, text: mask(result.text ?? text) }, proposal: result.proposal });
  }

  fail(error: unknown): void {
    const refused = error instanceof RefusedProposalError ? 'refused' : undefined;
    this.save({
      error: this.#session.mask(errorMessage(error)),
      error_kind: error instanceof UsageLimitError ? 'limit' : refused,
    });
  }
}

/**
 * Never pays twice. `paid` is the call that the caller noted last time, and is used again if its reply came.
 * A new call is noted before it is sent, so that a reply which comes just before a crash is found.
 */
export async function callOnce(
  session: Session,
  { paid, note }: { paid: string | undefined; note(id: string): void },
  prepare: () => Promise<ProviderCall>,
): Promise<Egress> {
  const earlier = paid === undefined ? undefined : readEgress(session.workspace.home, paid);
  if (earlier?.reply && earlier.error === undefined) return earlier;
  const call = await prepare();
  const { provider: first, config, fallback = config.fallback ?? [] } = call;
  (await import('./registry.ts')).requireKnown(fallback, providerContext(session, config));
  const egress = await untilNotLimited(
    session,
    config,
    [...new Set([first.name, ...fallback])],
    async (name) => {
      const provider = name === first.name ? first : await loadFallback(session, config, name);
      if (!provider) return undefined;
      const id = newRunId();
      note(id);
      return callProvider(session, id, { ...call, provider });
    },
  );
  if (config.budget?.usd !== undefined && egress.usage.usd === undefined) {
    const text = `${egress.provider} reported no cost, so budget.usd does not count this call. Where tokens are reported, usd_per_million prices them.`;
    session.emit({ kind: 'warning', text });
  }
  return egress;
}

async function loadFallback(session: Session, config: Config, name: string): Promise<Provider | undefined> {
  const { surveyProviders } = await import('./registry.ts');
  const found = surveyProviders(providerContext(session, config)).find((each) => each.name === name);
  if (found?.usable) return chosenProvider(session, config, name);
  session.emit({ kind: 'warning', text: `the fallback ${name} cannot be used: ${found?.detail}` });
  return undefined;
}
