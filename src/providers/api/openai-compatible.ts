import { modelApi } from './vendor.ts';

/** It has no default key: OpenAI's must not go to somebody else's server. */
export const openaiCompatible = modelApi({
  async connect(model, server) {
    const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
    return createOpenAICompatible({ name: 'compatible', ...server })(model);
  },
});
