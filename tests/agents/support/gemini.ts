function partOf(turn) {
  const call = (name, args) => ({ functionCall: { name, args } });
  if ('say' in turn) return { text: turn.say };
  if (turn.read) return call('read_file', { file_path: turn.read });
  if (turn.write) return call('write_file', { file_path: turn.write, content: turn.content });
  return call('run_shell_command', { command: turn.run });
}

const SETTINGS = {
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  privacy: { usageStatisticsEnabled: false },
  telemetry: { enabled: false },
  tools: { useRipgrep: false },
  security: { auth: { selectedType: 'gemini-api-key' } },
};

export const gemini = {
  endpoint: /:streamGenerateContent/,
  setUp: (url, trusted) => ({
    files: { '.gemini/settings.json': JSON.stringify(SETTINGS) },
    env: {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: 'dummy',
      // With no model named, it first asks a model which one to use.
      GEMINI_MODEL: 'gemini-2.5-flash',
      ...(trusted && { GEMINI_CLI_TRUST_WORKSPACE: 'true' }),
    },
  }),
  events: (turn, _id, { input, output }) => [
    {
      candidates: [{ content: { role: 'model', parts: [partOf(turn)] }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: input,
        candidatesTokenCount: output,
        totalTokenCount: input + output,
      },
    },
  ],
};
