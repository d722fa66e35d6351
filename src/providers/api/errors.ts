import { APICallError, type FinishReason, RetryError } from 'ai';
import { CONFIG_FILE } from '../../core/config/schema.ts';
import { EnvironmentError, errorMessage } from '../../core/errors.ts';
import { firstLine } from '../../core/text.ts';
import type { Setup } from '../kind.ts';
import type { Endpoint } from './endpoint.ts';

export const SMALLER_TASK = 'ask for a smaller change, or use another model';
const LATER = 'wait a little, then run this again';

/** Names what went wrong with a request, once the SDK has made its retries. */
export function apiError(
  thrown: unknown,
  { name }: Setup,
  { baseURL, keyVariable }: Endpoint,
  mask: (text: string) => string,
): EnvironmentError {
  const [error, tries] = RetryError.isInstance(thrown)
    ? [thrown.lastError, ` (tried ${thrown.errors.length} times)`]
    : [thrown, ''];
  const fault = (cause: string, next: string): EnvironmentError =>
    new EnvironmentError(
      `The provider ${name} ${cause}${tries}: ${firstLine(mask(errorMessage(error)))}`,
      next,
    );
  const settings = `check the model and base_url of providers.${name} in ${CONFIG_FILE}`;
  if (!APICallError.isInstance(error)) return fault('gave a reply that could not be used', settings);

  const status = error.statusCode;
  if (status === undefined || (status < 300 && error.responseBody === undefined)) {
    const { host } = new URL(baseURL);
    return fault(`lost or could not make its connection to ${host}`, `check that ${host} can be reached`);
  }
  if (status < 300) return fault("gave a reply that is not the API's JSON", settings);
  if (status === 401 || status === 403) {
    const next = keyVariable
      ? `check the key in ${keyVariable}`
      : `set providers.${name}.key_env in ${CONFIG_FILE}`;
    return fault(`refused the key with HTTP ${status}`, next);
  }
  if (status === 429) return fault('is over its rate limit or quota, HTTP 429', LATER);
  if (status >= 500) return fault(`had a server error, HTTP ${status}`, LATER);
  return fault(`refused the request with HTTP ${status}`, settings);
}

const CUT_OFF_BY: Partial<Record<FinishReason, string>> = {
  length: "the model's output limit",
  'content-filter': 'a content filter',
  error: 'an error of the server',
};

/** Half a reply may hold half a file. */
export function assertWhole({ name }: Setup, reason: FinishReason, body: unknown): void {
  // The SDK overlooks an OpenAI response that is incomplete without saying why.
  const cause = CUT_OFF_BY[reason] ?? (Object(body).status === 'incomplete' ? 'the server' : undefined);
  if (cause)
    throw new EnvironmentError(
      `The reply of ${name} was cut off by ${cause}, so none of it is used.`,
      SMALLER_TASK,
    );
}
