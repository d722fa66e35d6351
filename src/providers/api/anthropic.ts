import { modelApi } from './vendor.ts';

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
