import { generateText, type LanguageModel, type ModelMessage, type ToolResultPart } from 'ai';
import { EnvironmentError, errorMessage } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import type { Usage } from '../../core/usage.ts';
import { readPackageFile } from '../../os/files.ts';
import { BadChange } from '../editing/confine.ts';
import { ShownFiles } from '../editing/shown-files.ts';
import { type Setup, timedOut, timeLimitSeconds } from '../kind.ts';
import { addUsage, reportUsage, showActivity, toolActivity } from '../progress.ts';
import type { ProviderReply, Request } from '../provider.ts';
import { NO_REASON, parseReply } from '../provider.ts';
import type { Endpoint } from './endpoint.ts';
import { apiError, assertWhole, SMALLER_TASK } from './errors.ts';
import { type ModelTool, READING_TOOLS, WRITING_TOOLS } from './tools.ts';

const MOST_STEPS = 50;
/** How much of the newest tool output stays in the model's context. */
const REMEMBERED_CHARACTERS = 200_000;

interface Connection {
  setup: Setup;
  endpoint: Endpoint;
  model: LanguageModel;
  maxOutputTokens: number | undefined;
}

type ModelStep = Awaited<ReturnType<typeof generateText<Record<string, ModelTool>>>>;
type TextResult = ToolResultPart & { output: { type: 'text' | 'error-text' } };

/** The loop is ours, not the SDK's, so that the budget and a cut-off reply are checked before any tool runs. */
export async function converse(connection: Connection, request: Request): Promise<ProviderReply> {
  const { setup } = connection;
  const tools = request.role === 'review' ? READING_TOOLS : { ...READING_TOOLS, ...WRITING_TOOLS };
  const files = new ShownFiles(request);
  const ask = asker(connection, request, tools);
  const messages: ModelMessage[] = [{ role: 'user', content: request.prompt }];
  const results: TextResult[] = [];
  let usage: Usage = {};

  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const step = await ask(messages);
    usage = addUsage(usage, { input_tokens: step.usage.inputTokens, output_tokens: step.usage.outputTokens });
    reportUsage(setup, request, usage);
    assertWhole(setup, step.finishReason, step.response.body);
    if (step.toolCalls.length === 0) return parseReply(step.text);

    showActivity(request, step.text);
    const content: TextResult[] = [];
    for (const call of step.toolCalls) {
      const { toolCallId, toolName } = call;
      showActivity(request, toolActivity(toolName, call.input));
      const { type, value } = useTool(tools[toolName], call, files);
      if (toolName === 'give_up' && type === 'text') return { text: step.text, gaveUp: value || NO_REASON };
      const output = { type, value: request.mask(value) };
      request.onSend(output.value);
      content.push({ type: 'tool-result', toolCallId, toolName, output });
    }
    messages.push(...step.response.messages.filter(({ role }) => role === 'assistant'), {
      role: 'tool',
      content,
    });
    forgetOldest(results);
    results.push(...content);
  }
  throw new EnvironmentError(
    `The provider ${setup.name} had not finished after ${MOST_STEPS} steps.`,
    SMALLER_TASK,
  );
}

/** Gives the function that asks the model for its next step. All the steps share one time limit. */
function asker(
  { setup, endpoint, model, maxOutputTokens }: Connection,
  request: Request,
  tools: Record<string, ModelTool>,
): (messages: ModelMessage[]) => Promise<ModelStep> {
  // The SDK would print them.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const deadline = AbortSignal.timeout(Math.ceil(timeLimitSeconds(setup) * 1000));
  const system = readPackageFile('assets/prompts/api-tools.md');
  request.onSend(system);
  return (messages) =>
    generateText({
      model,
      system,
      messages: withCachePoint(messages),
      tools,
      maxOutputTokens,
      providerOptions: { openai: { store: false } },
      abortSignal: AbortSignal.any([request.signal, deadline]),
    }).catch((error: unknown) => {
      request.signal.throwIfAborted();
      throw deadline.aborted ? timedOut(setup) : apiError(error, setup, endpoint, request.mask);
    });
}

function useTool(
  tool: ModelTool | undefined,
  call: ModelStep['toolCalls'][number],
  files: ShownFiles,
): TextResult['output'] {
  if (!tool || call.invalid) return { type: 'error-text', value: firstLine(errorMessage(call.error), 1000) };
  try {
    return { type: 'text', value: tool.run(call.input, files) };
  } catch (error) {
    if (!(error instanceof BadChange)) throw error;
    return { type: 'error-text', value: `That failed: ${error.message}.` };
  }
}

function forgetOldest(results: readonly TextResult[]): void {
  let room = REMEMBERED_CHARACTERS;
  for (const { output } of results.toReversed()) {
    room -= output.value.length;
    if (room < 0) output.value = '[Dropped to save room. Ask again if you need it.]';
  }
}

/** Each step sends all the earlier ones again. Anthropic charges less for them only when told where they end. */
function withCachePoint(messages: ModelMessage[]): ModelMessage[] {
  const providerOptions = { anthropic: { cacheControl: { type: 'ephemeral' } } };
  return messages.map((message) => (message === messages.at(-1) ? { ...message, providerOptions } : message));
}
