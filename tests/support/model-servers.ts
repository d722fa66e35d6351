// Model APIs that refuse what the real ones refuse.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { loopbackServer } from './servers.ts';

export function sendEvents(response, events) {
  const frames = events.map(
    (event) => `${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`,
  );
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(frames.join(''));
}

/** Signs all that comes before a thinking block, as newer Claude models do. A cache point is no change. */
function signature({ system, tools }, messages) {
  const prefix = JSON.stringify([system, tools, messages], (key, value) =>
    key === 'cache_control' ? undefined : value,
  );
  return createHash('sha256').update(prefix).digest('hex');
}

const anthropic = {
  complaint(body) {
    const isStale = ({ content }, index) =>
      content.some(
        (block) =>
          block.type === 'thinking' && block.signature !== signature(body, body.messages.slice(0, index)),
      );
    if (body.messages.some(isStale)) return 'The block is bound to a different conversation.';
    const lacksThinking = ({ role, content }) => role === 'assistant' && content[0].type !== 'thinking';
    return body.messages.some(lacksThinking) && 'An assistant message must start with its thinking block.';
  },
  overflow: 'prompt is too long: 210000 tokens > 200000 maximum',
  events(turn, id, body) {
    const block = (index, content_block, ...deltas) => [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
    return [
      { type: 'message_start', message: { id, role: 'assistant', usage: { input_tokens: 100 } } },
      ...block(
        0,
        { type: 'thinking', thinking: '' },
        { type: 'thinking_delta', thinking: 'Hm.' },
        { type: 'signature_delta', signature: signature(body, body.messages) },
      ),
      ...(turn.say
        ? block(1, { type: 'text', text: '' }, { type: 'text_delta', text: turn.say })
        : block(
            1,
            { type: 'tool_use', id, name: turn.tool, input: {} },
            { type: 'input_json_delta', partial_json: JSON.stringify(turn.input) },
          )),
      {
        type: 'message_delta',
        delta: { stop_reason: turn.say ? 'end_turn' : 'tool_use' },
        usage: { output_tokens: 10 },
      },
      { type: 'message_stop' },
    ];
  },
};

const reasoning = (id) => [
  { type: 'reasoning.text', text: 'Let me see.', signature: id, index: 0 },
  { type: 'reasoning.encrypted', data: id },
];

/** Gemini's thought signatures, and OpenRouter's reasoning and cost. */
const chat = {
  complaint({ messages }) {
    for (const { tool_calls: [call] = [], reasoning_details } of messages.filter(
      ({ role }) => role === 'assistant',
    )) {
      if (call.extra_content?.google.thought_signature !== call.id)
        return 'Function call is missing a thought_signature.';
      if (!isDeepStrictEqual(reasoning_details, reasoning(call.id)))
        return 'Reasoning details must be preserved.';
    }
    return undefined;
  },
  overflow: "This model's maximum context length is 8192 tokens.",
  events(turn, id, body) {
    const [text, encrypted] = reasoning(id);
    const call = { index: 0, id, function: { name: turn.tool, arguments: JSON.stringify(turn.input) } };
    const deltas = [
      { reasoning_details: [{ ...text, text: 'Let me ', signature: null }] },
      { reasoning_details: [{ ...text, text: 'see.' }, encrypted] },
      turn.say
        ? { content: turn.say }
        : { tool_calls: [{ ...call, extra_content: { google: { thought_signature: id } } }] },
    ];
    const usage = { prompt_tokens: 100, completion_tokens: 10, cost: 0.25 };
    return [
      ...deltas.map((delta) => ({ choices: [{ delta }] })),
      { choices: [{ delta: {}, finish_reason: turn.say ? 'stop' : 'tool_calls' }] },
      ...(body.stream_options?.include_usage ? [{ choices: [], usage }] : []),
    ];
  },
};

/**
 * Answers each request with the next of `turns`: `{ say }` or `{ tool, input }`, whose events `alter`
 * may change. A request of more than `context` characters overflows.
 */
export async function strictModel(api, turns, { context = Number.POSITIVE_INFINITY } = {}) {
  const dialect = api === 'anthropic' ? anthropic : chat;
  const waiting = [...turns];
  const bodies = [];
  const url = await loopbackServer((_request, text, response) => {
    const body = JSON.parse(text);
    bodies.push(body);
    const message =
      (!body.stream && 'A long reply must be streamed.') ||
      dialect.complaint(body) ||
      (text.length > context && dialect.overflow);
    if (message)
      return response
        .writeHead(400)
        .end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', message } }));
    const turn = waiting.shift() ?? turns.at(-1);
    const events = dialect.events(turn, `call_${bodies.length}`, body);
    return sendEvents(response, turn.alter?.(events) ?? events);
  });
  return { url, bodies };
}
