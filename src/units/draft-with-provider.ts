import { join } from 'node:path';
import * as z from 'zod/mini';
import type { Check } from '../core/check.ts';
import type { Config } from '../core/config/schema.ts';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import type { Unit } from '../core/unit.ts';
import { hashJson } from '../os/digest.ts';
import { readText } from '../os/files.ts';
import type { ProviderCall } from '../providers/call.ts';
import { callOnce } from '../providers/call.ts';
import { asData, prompt } from '../providers/prompts.ts';
import type { Provider } from '../providers/provider.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Session } from '../session/session.ts';
import type { CacheEntry } from '../store/cache.ts';
import { cacheEntry } from '../store/cache.ts';
import type { Egress } from '../store/egress.ts';
import { egressFile } from '../store/egress.ts';
import { parseStep, printStep, type StepFile } from '../syntax/step-file/step-file.ts';
import { findNamedUnit } from './find-unit.ts';
import { stepGates } from './gates.ts';
import { formatMarker } from './step/markers.ts';
import { parseStamps, withoutRecord } from './step/records.ts';

export interface DraftRequest {
  config: Config;
  unit: Unit;
  tree: string;
  goal: string;
  skeleton: string;
  /** The step as it stands, when it is to be revised. */
  plan?: string;
  markers: readonly Check[];
  /** Whether the unit's name is settled. If not, the draft may choose it. */
  keepsName: boolean;
}

export class DraftRefusedError extends EnvironmentError {}

export type Drafted = { gaveUp: string } | { text: string; unit: string; calls: Unit['calls'] };

/** A draft that does not parse gets one retry, with the error. */
export async function draftWithProvider(
  session: Session,
  provider: Provider,
  request: DraftRequest,
): Promise<Drafted> {
  const { config, unit, tree, goal, skeleton, plan } = request;
  const { workspace } = session;
  const path = unit.step ?? '';
  const markers = [
    ...new Set([...request.markers.map(formatMarker), '[T0:py_compile]', '[T0:node_check]']),
  ].join(', ');
  const number = path.split('.')[1] ?? '';
  const context = [prompt('draft', { goal, path, number, markers, skeleton: asData(skeleton) })];
  if (plan) context.push(`Revise the plan as it stands:\n${asData(plan)}`);
  const calls: Unit['calls'] = [];

  const nextCall = (): ProviderCall => ({
    ...{ provider, config, unit, tree, context },
    role: 'draft',
    scenario: 'draft',
    task: calls.length > 0 ? 'the plan, once more' : 'the plan',
    watch(copy) {
      const before = readText(join(copy.root, path));
      return async () => {
        const after = readText(join(copy.root, path));
        return { text: after === before ? undefined : after };
      };
    },
  });

  for (;;) {
    const { id, usage, reply } = await callForDraft(session, nextCall());
    calls.push({ id, usage });
    if (reply?.gave_up !== undefined) return { gaveUp: reply.gave_up };
    try {
      const step = acceptable(session, request, unfenced(reply?.text ?? ''));
      return { text: printStep(step), unit: step.unit, calls };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      if (calls.length > 1) {
        draftCalls(workspace).drop();
        const kept = egressFile(workspace.home, id);
        throw new DraftRefusedError(
          `the draft was refused twice, so nothing was written (it is in ${kept}): ${error.message}`,
          'b3ubot draft again, or write the step file yourself',
        );
      }
      context.push(
        `This draft was refused. Write it again.\n${asData(reply?.text ?? '')}\nThe error: ${error.message} Next: ${error.next}`,
      );
    }
  }
}

/** Until the draft is written, the same question is not paid for again. */
export function callForDraft(session: Session, call: ProviderCall): Promise<Egress> {
  const question = hashJson([call.provider.label, call.tree, call.context]);
  const memo = draftCalls(session.workspace);
  const known = memo.get();
  const note = (id: string): void => void memo.set({ ...known, [question]: id });
  return callOnce(session, { paid: known?.[question], note }, async () => call);
}

function acceptable(
  { workspace }: Session,
  { unit, config, tree, keepsName }: DraftRequest,
  text: string,
): StepFile {
  // Only b3ubot stamps a step.
  const parsed = parseStep(unit.step ?? '', text.endsWith('\n') ? text : `${text}\n`);
  const step = parseStamps(parsed).reduce((rest, { title }) => withoutRecord(rest, title), parsed);
  stepGates(workspace, step, config, tree);
  if (step.unit !== unit.id && (keepsName || findNamedUnit(workspace, step.unit))) {
    throw new UsageError(`the unit is called ${unit.id}, not ${step.unit}.`, `write \`UoW: ${unit.id}\``);
  }
  return step;
}

/** Models like to wrap a file in a code fence, with a sentence before it. */
function unfenced(text: string): string {
  const inside = /^(`{3,})[^\n`]*\n(.*\n)\1\s*$/ms.exec(text)?.[2];
  return inside !== undefined && /verification gates/i.test(inside) ? inside : text;
}

/** The calls of a draft that is not written yet, by what each was asked. Until then no unit can name them. */
export function draftCalls({ home, branch, origin }: Workspace): CacheEntry<Record<string, string>> {
  return cacheEntry(home, 'drafts', origin ? branch : 'unfinished', z.record(z.string(), z.string()));
}
