import type { Config } from '../core/config/schema.ts';
import { EnvironmentError } from '../core/errors.ts';
import { hashJson } from '../os/digest.ts';
import { callOnce, chosenProvider } from '../providers/call.ts';
import type { Provider } from '../providers/provider.ts';
import { readEgress } from '../store/egress.ts';
import { reviewContext } from './prompt.ts';
import type { ReviewState } from './state.ts';

export function reviewerName({
  config,
  session,
}: Pick<ReviewState, 'config' | 'session'>): string | undefined {
  return config.reviewer ?? session.options.provider ?? config.provider;
}

export function chosenReviewer(
  state: Pick<ReviewState, 'config' | 'session'>,
): Promise<Provider | undefined> {
  return chosenProvider(state.session, state.config, reviewerName(state));
}

/** Tells one reviewer from another of the same name. */
export function setupOf({ providers }: Config, name: string | undefined): string {
  return hashJson([name, providers?.[name ?? '']]);
}

interface Question {
  scenario: string;
  /** What people are told that it is doing. */
  task: string;
  /** The last part of the prompt. */
  text: string;
}

/**
 * The reviewer's answer, from a fresh call in a throwaway copy. It stays `awaited` until the caller has
 * recorded what it means, so that a crash in between costs no second call.
 */
export async function askReviewer(
  state: ReviewState,
  provider: Provider,
  question: Question,
): Promise<string> {
  const { session, review, config, tree } = state;
  const { scenario, task, text } = question;
  const { awaited } = review;
  const paid = awaited?.scenario === scenario && awaited.tree === tree ? awaited.call : undefined;
  const note = (id: string): void =>
    state.save({ awaited: { call: id, scenario, tree }, calls: [...review.calls, { id, usage: {} }] });
  try {
    const { reply } = await callOnce(session, { paid, note }, async () => ({
      ...{ provider, config, scenario, task, tree },
      unit: { id: review.unit, instance: review.instance ?? review.id },
      role: 'review',
      context: [`Task: ${task}`, ...(await reviewContext(state)), text],
    }));
    if (reply?.gave_up === undefined) return reply?.text ?? '';
    throw new EnvironmentError(`The reviewer gave up: ${reply.gave_up}`, 'see to what it names');
  } finally {
    // A call that the budget refused has no record, and one that failed may still have used tokens.
    const id = state.review.awaited?.call;
    const egress = id === undefined ? undefined : readEgress(session.workspace.home, id);
    const others = state.review.calls.filter((call) => call.id !== id);
    state.save({ calls: egress ? [...others, { id: egress.id, usage: egress.usage }] : others });
  }
}
