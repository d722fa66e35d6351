import * as z from 'zod/mini';
import { showActivity } from '../progress.ts';
import type { Request } from '../provider.ts';
import type { AcpToolCall } from './permissions.ts';
import { toolCallSchema } from './permissions.ts';
import { ProtocolError } from './stream.ts';

const LONGEST_ANSWER = 2 * 1024 * 1024;

const updateSchema = z.object({
  update: z.discriminatedUnion('sessionUpdate', [
    z.object({ sessionUpdate: z.literal('agent_message_chunk'), content: z.object({ text: z.string() }) }),
    z.extend(toolCallSchema, { sessionUpdate: z.enum(['tool_call', 'tool_call_update']) }),
    z.object({
      sessionUpdate: z.literal('usage_update'),
      cost: z.object({ amount: z.number(), currency: z.literal('USD') }),
    }),
  ]),
});

/** What an agent has told of one turn. An update that is not known here is passed over. */
export class TurnUpdates {
  /** Its words since its last tool call. */
  answer = '';
  /** What the whole conversation has cost. */
  usd: number | undefined;
  readonly #request: Request;
  readonly #calls = new Map<string, AcpToolCall>();
  #unshown = '';
  #lastShown = '';

  constructor(request: Request) {
    this.#request = request;
  }

  read(notification: unknown): void {
    const update = updateSchema.safeParse(notification).data?.update;
    if (!update) return;
    if (update.sessionUpdate === 'usage_update') this.usd = update.cost.amount;
    else if (update.sessionUpdate === 'agent_message_chunk') this.#addText(update.content.text);
    else {
      if (update.sessionUpdate === 'tool_call') this.#endText();
      const { kind, title, locations } = this.track(update);
      this.#show(
        kind === 'execute' || !locations?.[0] ? (title ?? '') : `${kind ?? title} ${locations[0].path}`,
      );
    }
  }

  /** All that is known of a tool call, since an update holds only what has changed. */
  track(update: AcpToolCall): AcpToolCall {
    const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
    const call = {
      toolCallId: update.toolCallId,
      ...this.#calls.get(update.toolCallId),
      ...Object.fromEntries(given),
    };
    this.#calls.set(call.toolCallId, call);
    return call;
  }

  #addText(text: string): void {
    this.answer += text;
    if (this.answer.length > LONGEST_ANSWER) throw new ProtocolError('its answer has no end');
    // Only whole lines are shown, as half a secret would not be masked.
    const [first = '', ...rest] = text.split('\n');
    const lines = [this.#unshown + first, ...rest];
    this.#unshown = lines.pop() ?? '';
    for (const line of lines) this.#show(line);
  }

  #endText(): void {
    this.#show(this.#unshown);
    this.#unshown = '';
    this.answer = '';
  }

  #show(activity: string): void {
    if (activity !== this.#lastShown) showActivity(this.#request, activity);
    this.#lastShown = activity;
  }
}
