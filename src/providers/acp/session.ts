import {
  type AuthMethod,
  type ClientContext,
  type InitializeResponse,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
} from '@agentclientprotocol/sdk';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { firstLine, listSome } from '../../core/text.ts';
import { describesLimit, type LoginError, loginError } from '../errors.ts';
import type { Setup } from '../kind.ts';
import { settingPath } from '../kind.ts';
import { lastWords } from '../program.ts';
import type { Request } from '../provider.ts';
import { ProtocolError } from './stream.ts';

const AUTH_REQUIRED = -32000;

export interface AcpSession extends Pick<NewSessionResponse, 'sessionId' | 'configOptions'> {
  isResumed: boolean;
}

/** Greets the agent, logs in if it asks, and goes on with the unit's conversation or starts one. */
export async function openSession(agent: ClientContext, setup: Setup, request: Request): Promise<AcpSession> {
  const greeting = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (greeting?.protocolVersion !== PROTOCOL_VERSION) {
    throw new ProtocolError(
      `it speaks version ${greeting?.protocolVersion}, and b3ubot version ${PROTOCOL_VERSION}`,
    );
  }
  const open = async (): Promise<AcpSession> =>
    (await resumeSession(agent, greeting, request)) ?? startSession(agent, request);
  const session = await withLogin(agent, greeting.authMethods ?? [], setup, request, open);
  if (setup.settings.model) await chooseModel(agent, session, setup, request);
  return session;
}

/** Agents use the same code for other failures, so a limit is told by its words. */
export function needsLogin(error: RequestError): boolean {
  return error.code === AUTH_REQUIRED && !describesLimit(error.message);
}

async function startSession(agent: ClientContext, { folder }: Request): Promise<AcpSession> {
  const session = await agent.request('session/new', { cwd: folder, mcpServers: [] });
  if (typeof session?.sessionId !== 'string') throw new ProtocolError('its new session has no id');
  return { ...session, isResumed: false };
}

/** `undefined` where the agent cannot, or has forgotten the conversation. Every prompt stands by itself. */
async function resumeSession(
  agent: ClientContext,
  { agentCapabilities: can }: InitializeResponse,
  { conversation, folder }: Request,
): Promise<AcpSession | undefined> {
  const method = can?.sessionCapabilities?.resume ? 'session/resume' : can?.loadSession && 'session/load';
  if (!conversation || !method) return undefined;
  try {
    const session = await agent.request(method, { sessionId: conversation.id, cwd: folder, mcpServers: [] });
    return { ...session, sessionId: conversation.id, isResumed: true };
  } catch (error) {
    if (error instanceof RequestError && !needsLogin(error)) return undefined;
    throw error;
  }
}

/** The choice among several ways is the person's, since an agent may drop its saved login for the new one. */
async function withLogin(
  agent: ClientContext,
  methods: readonly AuthMethod[],
  setup: Setup,
  request: Request,
  open: () => Promise<AcpSession>,
): Promise<AcpSession> {
  const ids = methods
    .filter((method) => !('type' in method && method.type === 'terminal'))
    .map(({ id }) => id);
  const choose = `, or set ${settingPath(setup, 'auth_method')} in ${CONFIG_FILE} to one of ${listSome(ids)}`;
  const refused = ({ message }: Error): LoginError =>
    loginError(
      setup,
      lastWords(request, message),
      `log in to the agent itself, or pass its key with ${settingPath(setup, 'env')}${ids.length > 1 ? choose : ''}`,
    );
  try {
    return await open();
  } catch (error) {
    if (!(error instanceof RequestError && needsLogin(error))) throw error;
    const methodId = setup.settings.auth_method ?? (ids.length === 1 ? ids[0] : undefined);
    if (methodId === undefined) throw refused(error);
    return agent
      .request('authenticate', { methodId })
      .then(open)
      .catch((again: unknown) => {
        throw again instanceof RequestError ? refused(needsLogin(again) ? again : error) : again;
      });
  }
}

async function chooseModel(
  agent: ClientContext,
  { sessionId, configOptions }: AcpSession,
  setup: Setup,
  request: Request,
): Promise<void> {
  const { model = '' } = setup.settings;
  const option = configOptions?.find(({ category }) => category === 'model');
  try {
    if (option)
      await agent.request('session/set_config_option', { sessionId, configId: option.id, value: model });
    // Gemini CLI has only this earlier method.
    else await agent.request('session/set_model', { sessionId, modelId: model });
  } catch (error) {
    if (!(error instanceof RequestError)) throw error;
    throw new EnvironmentError(
      `The provider ${setup.name} would not take the model ${model}: ${firstLine(request.mask(error.message))}`,
      `correct ${settingPath(setup, 'model')} in ${CONFIG_FILE}, or name the model in the agent's own arguments`,
    );
  }
}
