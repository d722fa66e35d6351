function itemOf(turn, id) {
  if ('say' in turn) {
    return { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: turn.say }] };
  }
  if (turn.write) {
    const lines = turn.content.replace(/\n$/, '').replace(/^/gm, '+');
    const input = `*** Begin Patch\n*** Add File: ${turn.write}\n${lines}\n*** End Patch\n`;
    return { type: 'custom_tool_call', call_id: id, name: 'apply_patch', input };
  }
  const cmd = turn.run ?? `cat ${turn.read}`;
  return {
    type: 'function_call',
    call_id: id,
    name: 'exec_command',
    arguments: JSON.stringify({ cmd, login: false }),
  };
}

export const codex = {
  endpoint: /^\/v1\/responses/,
  setUp: (url, trusted) => ({
    env: { CODEX_API_KEY: 'dummy' },
    files: {
      '.codex/config.toml': `
model = "gpt-5.5"
model_provider = "mock"
check_for_update_on_startup = false
web_search = "disabled"
analytics.enabled = false
feedback.enabled = false
otel = { exporter = "none", trace_exporter = "none", metrics_exporter = "none" }
features = { plugins = false, remote_plugin = false, apps = false }
${trusted ? `projects."${trusted}".trust_level = "trusted"` : ''}

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "CODEX_API_KEY"
wire_api = "responses"
stream_max_retries = 0
`,
    },
  }),
  events: (turn, id, { input, output }) => [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', item: itemOf(turn, id) },
    {
      type: 'response.completed',
      response: { id, usage: { input_tokens: input, output_tokens: output, total_tokens: input + output } },
    },
  ],
};
