import type { ModelMessage, ToolResultPart } from 'ai';
import { errorMessage } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import type { Usage } from '../../core/usage.ts';
import { BadChange } from '../editing/confine.ts';
import { ShownFiles } from '../editing/shown-files.ts';
import { SMALLER_TASK, UnfinishedError } from '../errors.ts';
import { addUsage, reportUsage, showActivity, toolActivity } from '../progress.ts';
import { asData, prompt } from '../prompts.ts';
import type { ProviderReply, Request } from '../provider.ts';
import { NO_REASON, parseReply } from '../provider.ts';
import { cutOffError, OverflowError } from './errors.ts';
import type { ModelConnection, ModelStep } from './model-client.ts';
import { ModelClient } from './model-client.ts';
import type { ModelTool } from './tools.ts';
import { READING_TOOLS, WRITING_TOOLS } from './tools.ts';

const MOST_STEPS = 50;
/** How much tool output the model's context may hold, until the server says that it holds less. */
const MOST_CHARACTERS = 200_000;

type ToolCall = ModelStep['toolCalls'][number];
type ToolOutput = { type: 'text' | 'error-text'; value: string };

/** The loop is ours, not the SDK's, so that the budget and a cut-off reply are checked before any tool runs. */
export async function converse(connection: ModelConnection, request: Request): Promise<ProviderReply> {
  const { setup } = connection;
  const tools = request.role === 'review' ? READING_TOOLS : { ...READING_TOOLS, ...WRITING_TOOLS };
  const system = prompt('api-tools');
  const files = new ShownFiles(request);
  const client = new ModelClient(connection, request, { system, tools });
  const history = new MessageHistory(request);
  let usage: Usage = {};

  request.onSend(system);
  for (let steps = 0; steps < MOST_STEPS; steps++) {
    const step = await askWithinContext(client, history);
    usage = addUsage(usage, step.usage);
    reportUsage(setup, request, usage);
    if (step.cutOff) throw cutOffError(setup, step.cutOff);
    if (step.toolCalls.length === 0) return parseReply(step.text);

    showActivity(request, step.text);
    const results: [ToolCall, ToolOutput][] = [];
    for (const call of step.toolCalls) {
      showActivity(request, toolActivity(call.toolName, call.input));
      const { type, value } = useTool(tools[call.toolName], call, files);
      if (call.toolName === 'give_up' && type === 'text')
        return { text: step.text, gaveUp: value || NO_REASON };
      const output = { type, value: request.mask(value) };
      request.onSend(output.value);
      results.push([call, output]);
    }
    history.append(step.messages, results);
  }
  throw new UnfinishedError(
    `The provider ${setup.name} had not finished after ${MOST_STEPS} steps.`,
    SMALLER_TASK,
  );
}

async function askWithinContext(client: ModelClient, history: MessageHistory): Promise<ModelStep> {
  for (;;) {
    try {
      return await client.ask(history.messages);
    } catch (error) {
      if (!(error instanceof OverflowError && history.shrink())) throw error;
    }
  }
}

function useTool(tool: ModelTool | undefined, call: ToolCall, files: ShownFiles): ToolOutput {
  if (!tool || call.invalid) return { type: 'error-text', value: firstLine(errorMessage(call.error), 1000) };
  try {
    return { type: 'text', value: tool.run(call.input, files) };
  } catch (error) {
    if (!(error instanceof BadChange)) throw error;
    return { type: 'error-text', value: `That failed: ${error.message}.` };
  }
}

/**
 * Messages are only ever added, since a model's signed reasoning is refused once anything before it
 * has changed. To make room, the conversation starts again from the prompt and an account of the work.
 */
class MessageHistory {
  messages: ModelMessage[];
  readonly #request: Request;
  readonly #work: { activity: string; result: string }[] = [];
  #room = MOST_CHARACTERS;
  #held = 0;

  constructor(request: Request) {
    this.#request = request;
    this.messages = [{ role: 'user', content: request.prompt }];
  }

  append(reply: readonly ModelMessage[], results: readonly [ToolCall, ToolOutput][]): void {
    const content = results.map(([{ toolCallId, toolName, input }, output]): ToolResultPart => {
      this.#work.push({ activity: firstLine(toolActivity(toolName, input)), result: output.value });
      this.#held += output.value.length;
      return { type: 'tool-result', toolCallId, toolName, output };
    });
    this.messages.push(...reply, { role: 'tool', content });
    if (this.#held > this.#room) this.#restart();
  }

  /** False when there is nothing left to drop. */
  shrink(): boolean {
    if (this.#held === 0) return false;
    this.#room = this.#held - 1;
    this.#restart();
    return true;
  }

  /** Keeps the newest results that fit in half the room. */
  #restart(): void {
    this.#held = 0;
    const entries = this.#work.toReversed().map(({ activity, result }) => {
      if (this.#held + result.length > this.#room / 2) return `> ${activity}\n[Dropped to save room.]`;
      this.#held += result.length;
      return `> ${activity}\n${result}`;
    });
    const account = this.#request.mask(
      prompt('api-restart', { work: asData(entries.reverse().join('\n\n')) }),
    );
    this.#request.onSend(account);
    this.messages = [{ role: 'user', content: `${this.#request.prompt}\n\n${account}` }];
  }
}
