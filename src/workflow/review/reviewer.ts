import type { Config } from '../../model/config.ts';
import { Fault } from '../../model/problem.ts';
import type { Provider } from '../../providers/provider.ts';
import { type Egress, newRunId, readEgress } from '../../store/egress.ts';
import { digestOf } from '../../system/digest.ts';
import { callProvider, chosenProvider } from '../provider-call.ts';
import { reviewContext } from './context.ts';
import type { Docket } from './docket.ts';

export function reviewerName({ config, session }: Pick<Docket, 'config' | 'session'>): string | undefined {
  return config.reviewer ?? session.options.provider ?? config.provider;
}

export function chosenReviewer(docket: Pick<Docket, 'config' | 'session'>): Promise<Provider | undefined> {
  return chosenProvider(docket.session, docket.config, reviewerName(docket));
}

/** Tells one reviewer from another of the same name. */
export function setupOf({ providers }: Config, name: string | undefined): string {
  return digestOf([name, providers?.[name ?? '']]);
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
export async function askReviewer(docket: Docket, provider: Provider, question: Question): Promise<string> {
  const { reply } = paidAnswer(docket, question) ?? (await call(docket, provider, question));
  if (reply?.gave_up === undefined) return reply?.text ?? '';
  throw new Fault(`The reviewer gave up: ${reply.gave_up}`, 'see to what it names');
}

function paidAnswer({ review, session, tree }: Docket, { scenario }: Question): Egress | undefined {
  const { awaited } = review;
  if (awaited?.scenario !== scenario || awaited.tree !== tree) return undefined;
  const egress = readEgress(session.workspace.home, awaited.call);
  return egress?.reply && egress;
}

async function call(docket: Docket, provider: Provider, question: Question): Promise<Egress> {
  const { session, review, config, tree } = docket;
  const { scenario, task, text } = question;
  const id = newRunId();
  docket.save({ awaited: { call: id, scenario, tree }, calls: [...review.calls, { id, usage: {} }] });
  try {
    return await callProvider(session, {
      id,
      provider,
      config,
      unit: { id: review.unit, instance: review.instance ?? review.id },
      role: 'review',
      scenario,
      task,
      tree,
      context: [`Task: ${task}`, ...(await reviewContext(docket)), text],
    });
  } finally {
    // A call that the budget refused has no record, and one that failed may still have used tokens.
    const egress = readEgress(session.workspace.home, id);
    docket.save({ calls: egress ? [...review.calls, { id, usage: egress.usage }] : review.calls });
  }
}
