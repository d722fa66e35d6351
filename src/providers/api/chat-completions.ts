// What servers add to Chat Completions, or do otherwise, and the SDK does not follow.

import type { AssistantModelMessage, JSONValue } from 'ai';
import * as z from 'zod/mini';
import { parseJson } from '../../store/stored.ts';

const reasoningDetail = z.looseObject({
  type: z.string(),
  text: z.optional(z.nullable(z.string())),
  summary: z.optional(z.nullable(z.string())),
  signature: z.optional(z.nullable(z.string())),
});
type ReasoningDetail = z.infer<typeof reasoningDetail>;

const reasoningChunk = z.object({
  choices: z.array(z.object({ delta: z.object({ reasoning_details: z.array(reasoningDetail) }) })),
});
const costChunk = z.object({ usage: z.object({ cost: z.number() }) });

/** Gathers OpenRouter's own fields from the chunks of one reply. */
export class RouterFields {
  usd: number | undefined;
  readonly #reasoning: ReasoningDetail[] = [];

  read(chunk: unknown): void {
    this.usd = costChunk.safeParse(chunk).data?.usage.cost ?? this.usd;
    for (const detail of reasoningChunk.safeParse(chunk).data?.choices[0]?.delta.reasoning_details ?? []) {
      this.#addReasoning(detail);
    }
  }

  /** The message with its reasoning, which the next request must bring back whole. */
  attach(message: AssistantModelMessage): AssistantModelMessage {
    if (this.#reasoning.length === 0) return message;
    const openaiCompatible = { reasoning_details: this.#reasoning as JSONValue };
    return { ...message, providerOptions: { openaiCompatible } };
  }

  /** Text comes in pieces, until a signature closes it. Encrypted reasoning comes whole. */
  #addReasoning(detail: ReasoningDetail): void {
    const last = this.#reasoning.at(-1);
    const field = (['text', 'summary'] as const).find((name) => detail.type === `reasoning.${name}`);
    if (field && last?.type === detail.type && !last.signature) {
      const given = Object.entries(detail).filter(([, value]) => value !== null);
      Object.assign(last, Object.fromEntries(given), {
        [field]: (last[field] ?? '') + (detail[field] ?? ''),
      });
    } else {
      this.#reasoning.push(detail);
    }
  }
}

const wholeReply = z.looseObject({
  choices: z.optional(
    z.array(z.looseObject({ message: z.looseObject({ tool_calls: z.nullish(z.array(z.looseObject({}))) }) })),
  ),
});

/** A server that cannot stream answers with one JSON object. That is read as a stream of one chunk. */
export function acceptingWholeReplies(send: typeof fetch): typeof fetch {
  return async (url, init) => {
    const response = await send(url, init);
    if (!response.ok || !response.headers.get('content-type')?.includes('application/json')) return response;
    const text = await response.text();
    const reply = wholeReply.safeParse(parseJson(text)).data;
    if (!reply) return new Response(text);
    const choices = reply.choices?.map(({ message, ...choice }) => ({
      ...choice,
      delta: { ...message, tool_calls: message.tool_calls?.map((call, index) => ({ ...call, index })) },
    }));
    return new Response(`data: ${JSON.stringify({ ...reply, choices })}\n\n`);
  };
}
