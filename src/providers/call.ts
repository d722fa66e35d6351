import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import { type Config, configuredChecks } from '../core/config/schema.ts';
import { EnvironmentError, errorMessage, UsageError } from '../core/errors.ts';
import type { Usage } from '../core/usage.ts';
import { budgetSpent } from '../core/usage.ts';
import { makeFolder, remove } from '../os/files.ts';
import { processScratch } from '../repo/scratch/area.ts';
import { type ProviderCopy, withProviderCopy } from '../repo/scratch/for-provider.ts';
import { heldOutPaths } from '../session/config.ts';
import { now, type Session } from '../session/session.ts';
import { type Egress, newRunId, readEgress, saveEgress } from '../store/egress.ts';
import { newRowHead } from '../store/rows.ts';
import type { ProviderContext } from './kind.ts';
import type { Provider, Request } from './provider.ts';
import { confineProvider } from './sandbox.ts';

export interface ProviderCall extends Pick<Request, 'role' | 'scenario'> {
  provider: Provider;
  config: Config;
  unit: { id: string; instance: string };
  /** What people are told that it is doing. */
  task: string;
  tree: string;
  /** The prompt, in parts. */
  context: readonly string[];
  /** Looks at the copy before the call, and gives the way to read the result off it afterwards. */
  watch?(
    copy: ProviderCopy,
    hidden: readonly string[],
  ): () => Promise<Partial<Pick<Egress, 'proposal'>> & { text?: string }>;
}

function providerContext({ shell, workspace, prompter }: Session, config: Config): ProviderContext {
  return { config, shell, workspace: workspace.root, relay: prompter?.relay };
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
  const { workspace, mask, emit, calls } = session;
  const { provider, config, role, scenario, unit } = call;
  const context = call.context.map(mask);
  const hidden = heldOutPaths(workspace.root, configuredChecks(config));
  const subject = { id, uow: unit.id, instance: unit.instance, provider: provider.label, scenario };
  let egress: Egress = {
    ...newRowHead(workspace.home),
    ...subject,
    context,
    prompt: context.join('\n\n'),
    sent: [],
    usage: {},
  };
  const record = (changes: Partial<Egress>): Egress => {
    egress = { ...egress, ...changes };
    saveEgress(workspace.home, egress);
    return egress;
  };
  const requireBudget = (): void => {
    const spent = budgetSpent(config, calls);
    if (spent) throw new EnvironmentError(spent, 'raise `budget:` in b3ubot.yaml, then run this again');
  };

  requireBudget();
  emit({ kind: 'call-started', provider: provider.label, task: call.task });
  return withProviderCopy(workspace, call.tree, hidden, async (copy) => {
    const readResult = call.watch?.(copy, hidden);
    const tmp = mkdtempSync(join(makeFolder(processScratch(workspace)), 'call-'));
    const place = calls.push({}) - 1;
    const onUsage = (usage: Usage): void => {
      calls[place] = usage;
      record({ usage });
    };
    const onSend = (text: string): void => {
      requireBudget();
      record({ sent: [...egress.sent, mask(text)] });
    };
    const onActivity = (line: string): void => emit({ kind: 'activity', line });
    const exec: Session['exec'] = async (launch) => {
      const { sandbox, held } = await confineProvider(session, config, [copy.slot, tmp], launch);
      record({ sandbox: held });
      return session.exec({ ...launch, env: await copy.environment(launch.env), sandbox });
    };
    const ports = { exec, signal: session.signal, mask, onActivity, onSend, onUsage };
    record({});
    try {
      const reply = await provider.call({
        role,
        scenario,
        prompt: egress.prompt,
        folder: copy.root,
        files: copy.files,
        tmp,
        ...ports,
      });
      const said = (text: string): Egress['reply'] => ({
        text: mask(text),
        gave_up: reply.gaveUp && mask(reply.gaveUp),
        at: now(),
      });
      egress.reply = said(reply.text);
      const { text = reply.text, proposal } = (reply.gaveUp === undefined && (await readResult?.())) || {};
      return record({ reply: said(text), proposal });
    } catch (error) {
      record({ error: mask(errorMessage(error)) });
      throw error;
    } finally {
      remove(tmp);
    }
  });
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
  const id = newRunId();
  note(id);
  return callProvider(session, id, call);
}
