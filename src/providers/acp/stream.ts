import type { Readable, Writable } from 'node:stream';
import type { AnyMessage, Stream } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import { sizeText } from '../../core/limits.ts';
import { parseJson } from '../../store/stored.ts';

const MB = 1024 * 1024;
const LONGEST_MESSAGE = 32 * MB;
const MOST_CHARACTERS = 256 * MB;
/** More than a model can write in an hour, a token at a time. */
const MOST_LINES = 300_000;
const MOST_BANNER_LINES = 50;

/** What the agent wrote is not the protocol, or has no end. The message says which. */
export class ProtocolError extends Error {}

const envelope = z.union([
  z.looseObject({ jsonrpc: z.literal('2.0'), method: z.string() }),
  z.looseObject({ jsonrpc: z.literal('2.0'), id: z.union([z.number(), z.string(), z.null()]) }),
]);

interface StreamListener {
  /** Says whether a line of plain text can be passed over. */
  onBanner(line: string): boolean;
  /** Takes each `session/update`, in order. The SDK would print an error for a kind that it does not know. */
  onUpdate(params: unknown): void;
}

/**
 * The messages on an agent's standard streams. The SDK's own reader passes over a broken line and
 * reads without end, and either would keep a call waiting until its time is up.
 */
export function messageStream(stdin: Writable, stdout: Readable, listener: StreamListener): Stream {
  // An agent that has gone is noticed by the end of its output.
  stdin.on('error', () => {});
  const messages = readMessages(stdout, listener);
  return {
    writable: new WritableStream({ write: (message) => void stdin.write(`${JSON.stringify(message)}\n`) }),
    readable: new ReadableStream({
      async pull(controller) {
        const { done, value } = await messages.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
    }),
  };
}

async function* readMessages(
  stdout: Readable,
  { onBanner, onUpdate }: StreamListener,
): AsyncGenerator<AnyMessage> {
  let banners = 0;
  for await (const line of readBoundedLines(stdout)) {
    const message = envelope.safeParse(parseJson(line));
    if (message.data?.method === 'session/update') onUpdate(message.data.params);
    else if (message.success) yield message.data as AnyMessage;
    else if (line !== '' && (line.startsWith('{') || ++banners > MOST_BANNER_LINES || !onBanner(line))) {
      throw new ProtocolError(`it wrote a line that is no ACP message: ${line}`);
    }
  }
}

async function* readBoundedLines(stdout: Readable): AsyncGenerator<string> {
  let partial = '';
  let characters = 0;
  let count = 0;
  for await (const text of stdout.setEncoding('utf8') as AsyncIterable<string>) {
    const [first = '', ...rest] = text.split('\n');
    const lines = [partial + first, ...rest];
    partial = lines.pop() ?? '';
    characters += text.length;
    count += lines.length;
    if (partial.length > LONGEST_MESSAGE)
      throw new ProtocolError(`one message is over ${sizeText(LONGEST_MESSAGE)}`);
    if (characters > MOST_CHARACTERS || count > MOST_LINES) throw new ProtocolError('its output has no end');
    for (const line of lines) yield line.trim();
  }
  yield partial.trim();
}
