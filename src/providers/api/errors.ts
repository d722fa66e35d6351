import { APICallError, type FinishReason } from 'ai';
import * as z from 'zod/mini';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import { LoginError, SMALLER_TASK, UsageLimitError } from '../errors.ts';
import type { Setup } from '../kind.ts';
import { settingPath } from '../kind.ts';
import { parseResetTime } from '../reset-time.ts';
import type { Endpoint } from './endpoint.ts';

/** The request held more than the model's context does. */
export class OverflowError extends EnvironmentError {}

/** Why one request brought no whole reply. */
export interface RequestFailure {
  kind: 'connection' | 'malformed' | 'login' | 'rate-limit' | 'no-credit' | 'overflow' | 'server' | 'refused';
  message: string;
  status?: number;
  /** When the server asks to be tried again. */
  retryAt?: Date;
}

/** An error that comes inside a stream, after HTTP 200. */
const streamedError = z.object({
  message: z.string(),
  type: z.nullish(z.string()),
  code: z.nullish(z.union([z.string(), z.number()])),
  statusCode: z.optional(z.number()),
});

const OVERFLOW =
  /prompt is too long|context.(?:length|window|size|limit)|maximum (?:prompt length|number of tokens)|input (?:token count|is too long)|request.too.large/i;
const NO_CREDIT = /insufficient.quota|credit balance|usage.limit/i;

export function classifyFailure(error: unknown): RequestFailure {
  if (APICallError.isInstance(error)) {
    const { message, statusCode: status, responseBody = '', responseHeaders = {} } = error;
    if (status === undefined || status < 300) return { kind: 'connection', message };
    const retryAt = parseRetryAfter(responseHeaders) ?? parseResetTime(responseBody, new Date());
    return { kind: failureKind(status, `${message} ${responseBody}`), message, status, retryAt };
  }
  // The HTTP client throws a TypeError when a body breaks off.
  if (error instanceof Error)
    return { kind: error instanceof TypeError ? 'connection' : 'malformed', message: error.message };
  const { data } = streamedError.safeParse(error);
  if (!data) return { kind: 'server', message: JSON.stringify(error) };
  const { message, type, code, statusCode } = data;
  const status = statusCode ?? (Number(code) || (type === 'rate_limit_error' ? 429 : undefined));
  const retryAt = parseResetTime(message, new Date());
  return { kind: failureKind(status, `${message} ${type} ${code}`), message, status, retryAt };
}

function failureKind(status: number | undefined, words: string): RequestFailure['kind'] {
  if (status === 402 || NO_CREDIT.test(words)) return 'no-credit';
  if (status === 429) return 'rate-limit';
  if (status === 401 || status === 403) return 'login';
  if (status === 413 || OVERFLOW.test(words)) return 'overflow';
  return status === undefined || status >= 500 || status === 408 || status === 409 ? 'server' : 'refused';
}

function parseRetryAfter(headers: Record<string, string>): Date | undefined {
  const after = headers['retry-after'];
  const times = [
    Date.now() + Number(headers['retry-after-ms']),
    Date.now() + Number(after) * 1000,
    Date.parse(after ?? ''),
    // OpenRouter gives milliseconds since 1970.
    /^\d{13}$/.test(headers['x-ratelimit-reset'] ?? '') ? Number(headers['x-ratelimit-reset']) : Number.NaN,
  ];
  return times.map((time) => new Date(time)).find((time) => !Number.isNaN(time.getTime()));
}

/** Names a failure that is not to be tried again. Its message has been masked. */
export function apiError(
  { kind, message, status, retryAt }: RequestFailure,
  tries: number,
  { name }: Setup,
  { baseURL, keyVariable }: Endpoint,
): EnvironmentError {
  const http = status ? `HTTP ${status}` : 'an error in its reply';
  const tried = tries > 1 ? ` (tried ${tries} times)` : '';
  const said = (cause: string): string => `The provider ${name} ${cause}${tried}: ${firstLine(message)}`;
  const settings = `check the model and base_url of providers.${name} in ${CONFIG_FILE}`;
  const { host } = new URL(baseURL);
  switch (kind) {
    case 'rate-limit':
    case 'no-credit':
      return new UsageLimitError(name, `${http}${tried}: ${firstLine(message)}`, retryAt);
    case 'login':
      return new LoginError(
        said(`refused the key with ${http}`),
        keyVariable ? `check the key in ${keyVariable}` : `set providers.${name}.key_env in ${CONFIG_FILE}`,
      );
    case 'connection':
      return new EnvironmentError(
        said(`lost or could not make its connection to ${host}`),
        `check that ${host} can be reached`,
      );
    case 'malformed':
      return new EnvironmentError(said("gave a reply that is not the API's JSON"), settings);
    case 'overflow':
      return new OverflowError(said("was sent more than the model's context holds"), SMALLER_TASK);
    case 'server':
      return new EnvironmentError(said(`had a server error, ${http}`), 'wait a little, then run this again');
    case 'refused':
      return new EnvironmentError(said(`refused the request with ${http}`), settings);
  }
}

/** Half a reply may hold half a file. */
export function cutOffError(setup: Setup, reason: FinishReason): EnvironmentError {
  const said = (cause: string): string =>
    `The reply of ${setup.name} was cut off by ${cause}, so none of it is used.`;
  if (reason === 'length') {
    return new EnvironmentError(
      said("the model's output limit"),
      `raise ${settingPath(setup, 'max_output_tokens')} in ${CONFIG_FILE}, or ${SMALLER_TASK}`,
    );
  }
  return new EnvironmentError(
    said(reason === 'content-filter' ? 'a content filter' : 'the server'),
    SMALLER_TASK,
  );
}
