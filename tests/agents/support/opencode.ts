function toolCall(turn) {
  if (turn.read) return ['read', { filePath: turn.read }];
  if (turn.write) return ['write', { filePath: turn.write, content: turn.content }];
  return ['bash', { command: turn.run, description: 'Run it' }];
}

function events(turn, id, { input, output }) {
  const [name, args] = toolCall(turn);
  const call = { index: 0, id, type: 'function', function: { name, arguments: JSON.stringify(args) } };
  const [delta, finish_reason] =
    'say' in turn ? [{ content: turn.say }, 'stop'] : [{ tool_calls: [call] }, 'tool_calls'];
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  return [
    { id, choices: [{ index: 0, delta: { role: 'assistant', ...delta } }] },
    { id, choices: [{ index: 0, delta: {}, finish_reason }], usage },
  ];
}

export const opencode = {
  endpoint: /^\/v1\/chat\/completions/,
  /** It has a model name the conversation. */
  isAside: (body) => body.includes('You are a title generator'),
  setUp: (url) => ({
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        share: 'disabled',
        model: 'mock/model',
        enabled_providers: ['mock'],
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
            models: { model: {}, 'other-model': {} },
          },
        },
        // A person's own rules, which a review must not inherit.
        agent: { build: { permission: { bash: 'allow', edit: 'allow' } } },
      }),
      // It installs its plugin package when it starts.
      '.npmrc': `registry=${url}\nfetch-retries=0\n`,
    },
    env: {
      OPENCODE_DISABLE_AUTOUPDATE: '1',
      OPENCODE_DISABLE_MODELS_FETCH: '1',
      OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
      OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    },
  }),
  events,
};
