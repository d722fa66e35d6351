import { modelApi } from './vendor.ts';

export const openai = modelApi({
  keyVariable: 'OPENAI_API_KEY',
  baseUrl: (shell) => shell.OPENAI_BASE_URL || 'https://api.openai.com/v1',
  async connect(model, server) {
    const { createOpenAI } = await import('@ai-sdk/openai');
    return createOpenAI(server).responses(model);
  },
});
