import type { LanguageModel } from 'ai';
import type { Kind } from '../kind.ts';
import type { EndpointDefaults } from './endpoint.ts';
import { requireKey, resolveEndpoint } from './endpoint.ts';

/** A model API. */
interface Vendor extends EndpointDefaults {
  maxOutputTokens?: number;
  /** Loads the SDK. */
  connect(model: string, server: { baseURL: string; apiKey: string | undefined }): Promise<LanguageModel>;
}

function modelApi(vendor: Vendor): Kind {
  return {
    takes: ['model', 'base_url', 'key_env', 'timeout', 'usd_per_million'],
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
          const model = await vendor.connect(endpoint.model, { baseURL: endpoint.baseURL, apiKey });
          return converse({ setup, endpoint, model, maxOutputTokens: vendor.maxOutputTokens }, request);
        },
      };
    },
  };
}

export const anthropic = modelApi({
  keyVariable: 'ANTHROPIC_API_KEY',
  baseUrl: (shell) => shell.ANTHROPIC_BASE_URL || 'https://api.anthropic.com',
  // The SDK gives a model that it does not know 4,096, too few to write a file.
  maxOutputTokens: 16_384,
  async connect(model, { baseURL, apiKey }) {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    // Anthropic's own tools take the address without its version.
    return createAnthropic({ baseURL: baseURL.replace(/(?:\/v1)?\/?$/, '/v1'), apiKey })(model);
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
    return createOpenAICompatible({ name: 'compatible', ...server })(model);
  },
});
