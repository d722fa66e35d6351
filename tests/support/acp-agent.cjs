// An ACP agent that follows the script in its first argument, and logs what it is sent beside it.
const { appendFileSync, readFileSync, writeFileSync } = require('node:fs');
const { createInterface } = require('node:readline');

const [file] = process.argv.slice(2);
const {
  greeting = {},
  session = {},
  banner,
  login,
  turn,
  resumedTurn,
} = JSON.parse(readFileSync(file, 'utf8'));
const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (fields) => send({ method: 'session/update', params: { sessionId: 's1', update: fields } });
const say = (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const OPTIONS = ['allow_always', 'allow_once', 'reject_once'].map((kind) => ({
  kind,
  optionId: kind,
  name: kind,
}));
let onMessage;
let isLoggedIn = !login;
let steps = turn;
const nextMessage = () => new Promise((resolve) => (onMessage = resolve));

async function work() {
  for (const step of steps) {
    if (step.say) say(step.say);
    if (step.update) update(step.update);
    if (step.write) writeFileSync(...step.write);
    if (step.raw) await new Promise((done) => process.stdout.write(step.raw, done));
    if (step.exit !== undefined) process.exit(step.exit);
    while (step.flood) if (!say(step.flood)) await new Promise((done) => process.stdout.once('drain', done));
    if (step.ask) {
      const toolCall = { toolCallId: `call-${steps.indexOf(step)}`, ...step.ask };
      send({
        id: 'ask',
        method: 'session/request_permission',
        params: { sessionId: 's1', toolCall, options: OPTIONS },
      });
      await nextMessage();
    }
    if (step.hang) return nextMessage().then(() => ({ result: { stopReason: 'cancelled' } }));
    if (step.result || step.error) return step;
  }
  return { result: { stopReason: 'end_turn' } };
}

const loggedIn = (result) =>
  isLoggedIn ? { result } : { error: { code: -32000, message: 'Authentication required' } };
const METHODS = {
  initialize: () => ({ result: { protocolVersion: 1, ...greeting } }),
  authenticate({ methodId }) {
    isLoggedIn = methodId === login;
    return loggedIn({});
  },
  'session/new': () => loggedIn({ sessionId: 's1', ...session }),
  'session/load'({ sessionId }) {
    if (sessionId !== 's1') return { error: { code: -32002, message: 'Not found' } };
    say('Replayed.');
    steps = resumedTurn ?? turn;
    return { result: {} };
  },
  'session/set_config_option': () => ({ result: { configOptions: [] } }),
  'session/prompt': work,
};

if (banner) console.log(banner);
createInterface({ input: process.stdin }).on('line', async (line) => {
  appendFileSync(`${file}.log`, `${line}\n`);
  const { id, method, params } = JSON.parse(line);
  if (id === undefined || !method) return onMessage?.();
  return send({
    id,
    ...(await (METHODS[method]?.(params) ?? { error: { code: -32601, message: 'Method not found' } })),
  });
});
