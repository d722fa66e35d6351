import { setTimeout as sleep } from 'node:timers/promises';
import {
  type FinishReason,
  InvalidResponseDataError,
  type LanguageModel,
  type ModelMessage,
  streamText,
  type TypedToolCall,
} from 'ai';
import * as z from 'zod/mini';
import type { Usage } from '../../core/usage.ts';
import { timedOut } from '../errors.ts';
import type { Setup } from '../kind.ts';
import { timeLimitSeconds } from '../kind.ts';
import { showActivity } from '../progress.ts';
import type { Request } from '../provider.ts';
import { RouterFields } from './chat-completions.ts';
import type { Endpoint } from './endpoint.ts';
import type { RequestFailure } from './errors.ts';
import { apiError, classifyFailure } from './errors.ts';
import type { ModelTool } from './tools.ts';

const MOST_TRIES = 3;
const FIRST_PAUSE_MS = 1000;
/** A server that asks for a longer pause has a usage limit, and the person decides what happens then. */
const LONGEST_PAUSE_MS = 90_000;
const PASSING: readonly RequestFailure['kind'][] = ['connection', 'rate-limit', 'server'];

export interface ModelConnection {
  setup: Setup;
  endpoint: Endpoint;
  model: LanguageModel;
  maxOutputTokens: number | undefined;
}

/** What stays the same in every request of a conversation. */
interface ModelOffer {
  system: string;
  tools: Record<string, ModelTool>;
}

/** One reply of the model. */
export interface ModelStep {
  text: string;
  toolCalls: TypedToolCall<Record<string, ModelTool>>[];
  /** The reply as it is to be sent back. */
  messages: ModelMessage[];
  usage: Usage;
  /** Why it is not whole, if it is not. */
  cutOff: FinishReason | undefined;
}

/** The SDK takes both for a whole reply. */
const brokenOff = z.union([
  z.object({ response: z.object({ status: z.literal('incomplete') }) }),
  z.object({ choices: z.tuple([z.object({ finish_reason: z.literal('error') })]) }),
]);

/** Asks a model for its steps, which share one time limit. The retries are ours, as the SDK ignores a long `retry-after`. */
export class ModelClient {
  readonly #connection: ModelConnection;
  readonly #request: Request;
  readonly #offer: ModelOffer;
  readonly #deadline: AbortSignal;

  constructor(connection: ModelConnection, request: Request, offer: ModelOffer) {
    this.#connection = connection;
    this.#request = request;
    this.#offer = offer;
    this.#deadline = AbortSignal.timeout(Math.ceil(timeLimitSeconds(connection.setup) * 1000));
  }

  async ask(messages: ModelMessage[]): Promise<ModelStep> {
    const { setup, endpoint } = this.#connection;
    const request = this.#request;
    const signal = AbortSignal.any([request.signal, this.#deadline]);
    for (let tries = 1; ; tries++) {
      try {
        return await this.#stream(messages, signal);
      } catch (thrown) {
        request.signal.throwIfAborted();
        if (this.#deadline.aborted) throw timedOut(setup);
        const failure = classifyFailure(thrown);
        const error = apiError(
          { ...failure, message: request.mask(failure.message) },
          tries,
          setup,
          endpoint,
        );
        const pause = failure.retryAt
          ? failure.retryAt.getTime() - Date.now()
          : FIRST_PAUSE_MS * 3 ** (tries - 1);
        if (!PASSING.includes(failure.kind) || tries === MOST_TRIES || pause > LONGEST_PAUSE_MS) throw error;
        showActivity(request, `Trying again in ${Math.ceil(pause / 1000)} s: ${failure.message}`);
        // An abort is reported by the next try.
        await sleep(Math.max(pause, 0), undefined, { signal }).catch(() => {});
      }
    }
  }

  async #stream(messages: ModelMessage[], abortSignal: AbortSignal): Promise<ModelStep> {
    const { model, maxOutputTokens } = this.#connection;
    // The SDK would print its warnings, and each error.
    globalThis.AI_SDK_LOG_WARNINGS = false;
    const result = streamText({
      ...{ model, maxOutputTokens, abortSignal },
      ...this.#offer,
      messages: withCachePoint(messages),
      providerOptions: { openai: { store: false } },
      includeRawChunks: true,
      maxRetries: 0,
      onError() {},
    });
    const router = new RouterFields();
    let chunks = 0;
    let isBrokenOff = false;
    let failure: unknown;
    for await (const part of result.fullStream) {
      if (part.type === 'error') failure ??= part.error;
      if (part.type !== 'raw') continue;
      chunks++;
      router.read(part.rawValue);
      isBrokenOff ||= brokenOff.safeParse(part.rawValue).success;
    }
    abortSignal.throwIfAborted();
    if (failure && !InvalidResponseDataError.isInstance(failure)) throw failure;
    if (chunks === 0) throw new Error('it held no event');

    const [step] = await Promise.resolve(result.steps).catch(() => []);
    if (!step) return { text: '', toolCalls: [], messages: [], usage: {}, cutOff: 'error' };
    const { text, toolCalls, finishReason, rawFinishReason, usage, response } = step;
    // Servers have words of their own for the end, such as "eos". A stream that broke off has none.
    const ended =
      ['stop', 'tool-calls'].includes(finishReason) ||
      (finishReason === 'other' && rawFinishReason !== undefined);
    return {
      text,
      toolCalls,
      messages: response.messages.flatMap((message) =>
        message.role === 'assistant' ? router.attach(message) : [],
      ),
      usage: { input_tokens: usage.inputTokens, output_tokens: usage.outputTokens, usd: router.usd },
      cutOff: ended && !isBrokenOff ? undefined : finishReason,
    };
  }
}

/** Each step sends all the earlier ones again. Anthropic charges less for them only when told where they end. */
function withCachePoint(messages: ModelMessage[]): ModelMessage[] {
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return messages.map((message) => (message === messages.at(-1) ? { ...message, providerOptions } : message));
}
