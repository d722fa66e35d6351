import { posix } from 'node:path';
import type { Config } from '../core/config/schema.ts';
import { EnvironmentError } from '../core/errors.ts';
import { providersProposals } from '../core/unit.ts';
import type { CommandTrace } from '../ecosystems/ecosystem.ts';
import { hashJson } from '../os/digest.ts';
import { callOnce, chosenProvider } from '../providers/call.ts';
import type { Provider } from '../providers/provider.ts';
import { openTree } from '../repo/tree-files.ts';
import { readChanges } from '../repo/trees.ts';
import { readCallUsage } from '../store/egress.ts';
import { traceCommand } from '../verify/guard/trace.ts';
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

/** Tells one reviewer from another of the same name, or with other fallbacks. */
export function reviewerHash({ providers, fallback = [] }: Config, name: string | undefined): string {
  return hashJson([name, ...fallback].flatMap((each) => [each, providers?.[each ?? '']]));
}

interface ReviewQuestion {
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
  question: ReviewQuestion,
): Promise<string> {
  const { session, review, config, tree } = state;
  const { scenario, task, text } = question;
  const { awaited } = review;
  const paid = awaited?.scenario === scenario && awaited.tree === tree ? awaited.call : undefined;
  const note = (id: string): void =>
    state.save({ awaited: { call: id, scenario, tree }, calls: [...state.review.calls, { id, usage: {} }] });
  try {
    const { reply } = await callOnce(session, { paid, note }, async () => ({
      ...{ provider, config, scenario, task, tree },
      unit: { id: review.unit, instance: review.instance ?? review.id },
      role: 'review',
      // One whose script the change edits would be judging itself.
      fallback: config.fallback?.filter((name) => listReviewerEdits(state, name).length === 0),
      context: [`Task: ${task}`, ...(await reviewContext(state)), text],
    }));
    if (reply?.gave_up === undefined) return reply?.text ?? '';
    throw new EnvironmentError(`The reviewer gave up: ${reply.gave_up}`, 'see to what it names');
  } finally {
    state.save({ calls: readCallUsage(session.workspace.home, state.review.calls) });
  }
}

/** A script in the tree runs from the copy, so a change that edited it would be judging itself. */
export function requireBaseReviewer(state: ReviewState, { name }: Provider, isDirected: boolean): void {
  const edits = listReviewerEdits(state, name);
  const proposals = state.target.unit ? providersProposals(state.target.unit) : [];
  const proposed = edits.find((path) => proposals.some(({ files }) => files.includes(path)));
  if (proposed)
    throw new EnvironmentError(
      `A proposal changed ${proposed}, which is the reviewer itself.`,
      'b3ubot undo',
    );
  if (edits[0] && !isDirected)
    throw new EnvironmentError(
      `The change edits ${edits[0]}, which is the reviewer itself.`,
      vouchFor(state, edits[0]),
    );
}

export function vouchFor(state: ReviewState, path: string): string {
  return `put ${path} back, or read the edit and have it review all the same: ${state.command('review --again')}`;
}

/** The changed files that the reviewer's command names or comes to run. */
export function listReviewerEdits(
  { config, session: { workspace }, review, tree }: ReviewState,
  name = '',
): string[] {
  const { command = [], args = [], mock = [] } = config.providers?.[name] ?? {};
  const words = [command, args, mock].flat();
  if (words.length === 0) return [];
  const { root } = workspace;
  const trace = (of: string): CommandTrace => traceCommand(words, { ...openTree(workspace, of), root });
  const [before, after] = [trace(review.base.tree), trace(tree)];
  const named = words.map((word) =>
    posix.relative(root, posix.resolve(root, word.replace(/^--?[\w-]+=/, ''))),
  );
  const hasOtherCommands = [...before.commands].join('\n') !== [...after.commands].join('\n');
  const own = new Set([
    ...named,
    ...before.files,
    ...after.files,
    ...(hasOtherCommands ? after.taskFiles.keys() : []),
  ]);
  return readChanges(workspace, review.base.tree, tree).flatMap(({ path }) => (own.has(path) ? path : []));
}
