import type { LanguageModel } from 'ai';
import type { Kind } from '../kind.ts';
import type { EndpointDefaults } from './endpoint.ts';
import { requireKey, resolveEndpoint } from './endpoint.ts';

/** A model API. */
interface Vendor extends EndpointDefaults {
  /** The default of `max_output_tokens`. */
  maxOutputTokens?(model: string): number | undefined;
  /** Loads the SDK. */
  connect(
    model: string,
    server: { baseURL: string; apiKey: string | undefined; fetch: typeof fetch },
  ): Promise<LanguageModel>;
}

function modelApi(vendor: Vendor): Kind {
  return {
    takes: ['model', 'base_url', 'key_env', 'timeout', 'max_output_tokens', 'usd_per_million'],
    readiness(setup) {
      const { model, baseURL, keyVariable } = resolveEndpoint(vendor, setup);
      return keyVariable && !setup.shell[keyVariable]
        ? { usable: false, detail: `${keyVariable} is not set` }
        : { usable: true, detail: `${model} at ${new URL(baseURL).host}` };
    },
    create(setup) {
      const endpoint = resolveEndpoint(vendor, setup);
      return {
        name: setup.name,
        label: `${setup.name} (${endpoint.model})`,
        leftovers: [],
        async call(request) {
          const apiKey = requireKey(setup, endpoint);
          const { converse } = await import('./conversation.ts');
          const { createFetch } = await import('./fetch.ts');
          const { baseURL } = endpoint;
          const fetch = createFetch(new URL(baseURL), setup.shell);
          const model = await vendor.connect(endpoint.model, { baseURL, apiKey, fetch });
          const maxOutputTokens =
            setup.settings.max_output_tokens ?? vendor.maxOutputTokens?.(endpoint.model);
          return converse({ setup, endpoint, model, maxOutputTokens }, request);
        },
      };
    },
  };
}

export const anthropic = modelApi({
  keyVariable: 'ANTHROPIC_API_KEY',
  baseUrl: (shell) => shell.ANTHROPIC_BASE_URL || 'https://api.anthropic.com',
  // The SDK knows the limit of each Claude model. It gives any other 4,096, too few to write a file.
  maxOutputTokens: (model) => (model.includes('claude-') ? undefined : 16_384),
  async connect(model, { baseURL, ...server }) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    // Anthropic's own tools take the address without its version.
    return createAnthropic({ baseURL: baseURL.replace(/(?:\/v1)?\/?$/, '/v1'), ...server })(model);
  },
});

export const openai = modelApi({
  keyVariable: 'OPENAI_API_KEY',
  baseUrl: (shell) => shell.OPENAI_BASE_URL || 'https://api.openai.com/v1',
  async connect(model, server) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return createOpenAI(server).responses(model);
  },
});

/** It has no default key: OpenAI's must not go to somebody else's server. */
export const openaiCompatible = modelApi({
  async connect(model, server) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    const { acceptingWholeReplies } = await import('./chat-completions.ts');
    const fetch = acceptingWholeReplies(server.fetch);
    // The SDK files Gemini's thought signatures under this name, and resends only those under "google".
    return createOpenAICompatible({ ...server, name: 'google', fetch, includeUsage: true })(model);
  },
});
