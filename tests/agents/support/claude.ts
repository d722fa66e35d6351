function toolOf(turn) {
  if (turn.read) return ['Read', { file_path: turn.read }];
  if (turn.write) return ['Write', { file_path: turn.write, content: turn.content }];
  return ['Bash', { command: turn.run }];
}

function blockOf(turn, id) {
  if ('say' in turn)
    return [
      { type: 'text', text: '' },
      { type: 'text_delta', text: turn.say },
    ];
  const [name, input] = toolOf(turn);
  return [
    { type: 'tool_use', id, name, input: {} },
    { type: 'input_json_delta', partial_json: JSON.stringify(input) },
  ];
}

export const claude = {
  endpoint: /^\/v1\/messages(?:\?|$)/,
  setUp: (url) => ({
    files: {},
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: 'dummy',
      CLAUDE_CODE_MAX_RETRIES: '0',
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
      ENABLE_CLAUDEAI_MCP_SERVERS: 'false',
    },
  }),
  events(turn, id, { input, output }) {
    const [content_block, delta] = blockOf(turn, id);
    const usage = { input_tokens: input, output_tokens: 0 };
    const stop_reason = 'say' in turn ? 'end_turn' : 'tool_use';
    return [
      {
        type: 'message_start',
        message: { id, type: 'message', role: 'assistant', model: 'claude-sonnet-4-5', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: output } },
      { type: 'message_stop' },
    ];
  },
};
