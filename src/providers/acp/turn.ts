import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type ClientConnection, client, RequestError } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { EnvironmentError, errorMessage, UserFacingError } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import type { AgentProfile } from '../agents/profile.ts';
import { runAgentProgram } from '../agents/profile.ts';
import {
  describesLimit,
  describesLogin,
  limitError,
  loginError,
  SMALLER_TASK,
  UnfinishedError,
} from '../errors.ts';
import type { Setup } from '../kind.ts';
import { settingPath, timeLimitSeconds } from '../kind.ts';
import { exitError, lastWords, resolveCommand } from '../program.ts';
import { reportUsage, showActivity } from '../progress.ts';
import { prompt } from '../prompts.ts';
import type { ProviderReply, Request } from '../provider.ts';
import { parseReply } from '../provider.ts';
import { isAllowed, permissionAnswer, toolCallSchema } from './permissions.ts';
import type { AcpSession } from './session.ts';
import { needsLogin, openSession } from './session.ts';
import { messageStream, ProtocolError } from './stream.ts';
import { TurnUpdates } from './updates.ts';

const START_MS = 120_000;
/** A program that prints plain text may be no ACP agent at all, or be waiting for a person. */
const START_AFTER_BANNER_MS = 20_000;
/** How long an agent gets to stop, and then to save the conversation. */
const GOODBYE_MS = 1500;

const tokens = z._default(z.nullable(z.number()), 0);
const responseSchema = z.object({
  stopReason: z.enum(['end_turn', 'max_tokens', 'max_turn_requests', 'refusal', 'cancelled']),
  usage: z.catch(
    z.optional(
      z.object({
        inputTokens: z.number(),
        outputTokens: z.number(),
        thoughtTokens: tokens,
        cachedReadTokens: tokens,
        cachedWriteTokens: tokens,
      }),
    ),
    undefined,
  ),
});
type TurnResponse = z.infer<typeof responseSchema>;

/** Starts the agent, sends it the prompt and waits for the end of its turn. */
export async function runTurn(
  profile: AgentProfile | undefined,
  setup: Setup,
  request: Request,
): Promise<ProviderReply> {
  const { acp = [], args = [] } = setup.settings;
  const turn = new AcpTurn(setup, request);
  let talk: Promise<void> | undefined;
  const result = await runAgentProgram(profile, setup, request, {
    argv: resolveCommand([...acp, ...args], setup, request),
    install: `install it, or correct ${settingPath(setup, 'acp')} in ${CONFIG_FILE}`,
    graceMs: 3 * GOODBYE_MS,
    converse: (stdin, stdout) => (talk = turn.converse(stdin, stdout)),
  });
  await talk;
  turn.reportUsage();
  const { response, failure, updates } = turn;
  if (response && (response.stopReason !== 'cancelled' || !turn.isOverdue))
    return turnReply(setup, response, updates.answer);

  const stderr = lastWords(request, result.stderr);
  if (failure instanceof ProtocolError) {
    throw new EnvironmentError(
      `The provider ${setup.name} broke the Agent Client Protocol: ${firstLine(lastWords(request, failure.message.slice(0, 1000)))}`,
      `check that ${settingPath(setup, 'acp')} in ${CONFIG_FILE} starts the agent in its ACP mode`,
    );
  }
  if (turn.isOverdue) throw exitError(setup, { kind: 'timeout' }, stderr);
  if (failure instanceof UserFacingError) throw failure;
  if (failure instanceof RequestError) throw requestError(profile, setup, request, failure);
  throw exitError(setup, result.ending, `${stderr}\n${errorMessage(failure)}`.trim());
}

function turnReply({ name }: Setup, { stopReason }: TurnResponse, text: string): ProviderReply {
  switch (stopReason) {
    case 'end_turn':
      return parseReply(text);
    case 'refusal':
      return { text, gaveUp: firstLine(text) || 'the model refused the task' };
    case 'max_tokens':
      throw new EnvironmentError(
        `The reply of ${name} was cut off by the model's token limit, so none of it is used.`,
        SMALLER_TASK,
      );
    case 'max_turn_requests':
      throw new UnfinishedError(`The provider ${name} stopped at its limit of steps.`, SMALLER_TASK);
    case 'cancelled':
      throw new UnfinishedError(`The provider ${name} cancelled its own turn.`, 'run this again');
  }
}

function requestError(
  profile: AgentProfile | undefined,
  setup: Setup,
  request: Request,
  error: RequestError,
): EnvironmentError {
  // "Internal error" has its cause in the data.
  const data = error.data === undefined ? '' : ` ${JSON.stringify(error.data)}`;
  const said = lastWords(request, error.message + data);
  if (error.code === 429 || describesLimit(said)) return limitError(setup, said);
  if (needsLogin(error) || error.code === 401 || describesLogin(said)) {
    return loginError(setup, said, profile?.login(said) ?? 'log in to the agent itself');
  }
  return exitError(setup, { kind: 'exited', code: 0 }, said);
}

/** The client's side of one turn. It never throws: how the turn ended is in `response` or `failure`. */
class AcpTurn {
  readonly updates: TurnUpdates;
  response: TurnResponse | undefined;
  failure: unknown;
  isOverdue = false;
  readonly #setup: Setup;
  readonly #request: Request;
  /** Set once the prompt is sent. What comes earlier is a replay of the conversation. */
  #session: AcpSession | undefined;
  #isCancelled = false;

  constructor(setup: Setup, request: Request) {
    this.#setup = setup;
    this.#request = request;
    this.updates = new TurnUpdates(request);
  }

  async converse(stdin: Writable, stdout: Readable): Promise<void> {
    const timers: NodeJS.Timeout[] = [];
    const after = (ms: number, action: () => void): void => void timers.push(setTimeout(action, ms));
    const requireStart = (ms: number, cause: string): void =>
      after(ms, () => this.#session || connection.close(new ProtocolError(cause)));
    const cancel = (): void => {
      this.#isCancelled = true;
      const sessionId = this.#session?.sessionId;
      if (sessionId) connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
      after(sessionId ? GOODBYE_MS : 0, () => connection.close());
    };
    const connection = this.#connect(stdin, stdout, (line) => {
      requireStart(START_AFTER_BANNER_MS, `it wrote a line that is no ACP message: ${line}`);
      return !this.#session;
    });

    requireStart(START_MS, `it had opened no session after ${START_MS / 1000} s`);
    after(timeLimitSeconds(this.#setup) * 1000, () => {
      this.isOverdue = true;
      cancel();
    });
    this.#request.signal.addEventListener('abort', cancel);
    try {
      this.response = await this.#prompt(connection);
    } catch (error) {
      this.failure = error;
    }
    this.#request.signal.removeEventListener('abort', cancel);
    timers.forEach(clearTimeout);
    stdin.end();
    if (this.response) await Promise.race([connection.closed, sleep(GOODBYE_MS, undefined, { ref: false })]);
    // A crash is named by its exit code, which comes a moment after the end of its output.
    else if (stdout.readableEnded) await sleep(200);
    connection.close();
  }

  reportUsage(): void {
    if (!this.#session) return;
    const { sessionId: id, isResumed } = this.#session;
    const total = this.updates.usd;
    const earlier = (isResumed && this.#request.conversation?.usd) || 0;
    this.#request.onConversation({ id, usd: total ?? earlier });
    // An agent that counts from its own start may report less than before.
    const usd = total !== undefined && total >= earlier ? total - earlier : total;
    const used = this.response?.usage;
    reportUsage(this.#setup, this.#request, {
      input_tokens: used && used.inputTokens + (used.cachedReadTokens ?? 0) + (used.cachedWriteTokens ?? 0),
      output_tokens: used && used.outputTokens + (used.thoughtTokens ?? 0),
      usd,
    });
  }

  #connect(stdin: Writable, stdout: Readable, onBanner: (line: string) => boolean): ClientConnection {
    const onUpdate = (params: unknown): void => this.#session && this.updates.read(params);
    return client({ name: 'b3ubot' })
      .onRequest('session/request_permission', ({ params }) => {
        if (this.#isCancelled) return { outcome: { outcome: 'cancelled' } };
        const call = this.updates.track(toolCallSchema.parse(params.toolCall));
        const allowed = isAllowed(call, this.#request);
        if (!allowed) showActivity(this.#request, `Refused: ${call.title ?? call.kind}`);
        return permissionAnswer(params, allowed);
      })
      .connect(messageStream(stdin, stdout, { onBanner, onUpdate }));
  }

  async #prompt({ agent }: ClientConnection): Promise<TurnResponse> {
    const request = this.#request;
    const session = await openSession(agent, this.#setup, request);

    this.#session = session;
    const lead = session.isResumed ? `${prompt('resumed')}\n\n` : '';
    if (lead) request.onSend(lead);
    const text = lead + request.prompt;
    const answer = await agent.request('session/prompt', {
      sessionId: session.sessionId,
      prompt: [{ type: 'text', text }],
    });

    const response = responseSchema.safeParse(answer);
    if (!response.success) throw new ProtocolError('its turn ended with no known reason');
    return response.data;
  }
}
