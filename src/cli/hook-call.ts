import { resolve } from 'node:path';
import { UsageError } from '../core/errors.ts';
import { LIMITS, sizeText } from '../core/limits.ts';
import { visible } from '../core/text.ts';
import { HOOK_AGENTS, type Hook, type HookAgent } from '../hooks/agents.ts';
import type { HookCall } from '../hooks/call.ts';
import { ALLOW, parsePayload, type Reply, replyJson, unusable } from '../hooks/protocol.ts';
import { readInput, writeOutput } from '../os/standard-streams.ts';

/** As they were typed: a usage error would exit 2, which tells an agent that it may not stop. */
export interface HookFlags {
  agent: string | true;
  deadline?: string | true;
}

const CONSEQUENCE: Record<Hook, string> = {
  prompt: 'the base of this turn was NOT PINNED',
  stop: 'NOT VERIFIED',
  'pre-tool-use': 'this tool call was NOT CHECKED',
};

/** Answers an agent's hook. Whatever goes wrong, the agent may go on and the person is told. */
export async function answerHook(hook: Hook, flags: HookFlags): Promise<void> {
  const shell = process.env;
  const agent = HOOK_AGENTS.find((name) => name === String(flags.agent).toLowerCase());
  let reader: HookAgent = agent ?? 'claude';
  let reply = ALLOW;
  try {
    const text = payloadText();
    if (!shell.B3UBOT_PROVIDER_RUN) {
      if (!agent)
        throw new UsageError(`--agent must be one of ${HOOK_AGENTS.join(', ')}`, 'b3ubot hook install AGENT');
      const payload = parsePayload(hook, text);
      if (payload.isFromCursor) reader = 'cursor';
      reply = await replyTo(hook, { agent, payload, shell, cwd: resolve(payload.cwd ?? '.') }, flags);
    }
  } catch (error) {
    const { toUserFacingError } = await import('./errors.ts');
    const { message, next } = toUserFacingError(error);
    reply = { kind: 'allow', note: `b3ubot: ${CONSEQUENCE[hook]}: ${message}\nNext: ${next}` };
  }
  // Cursor has no way to show a note at a stop, but it keeps a log of what hooks print.
  if (reader === 'cursor' && reply.kind === 'allow' && reply.note)
    process.stderr.write(`${visible(reply.note)}\n`);
  writeOutput(`${JSON.stringify(replyJson(reader, hook, reply))}\n`);
}

async function replyTo(hook: Hook, call: HookCall, { deadline }: HookFlags): Promise<Reply> {
  if (hook === 'pre-tool-use') return (await import('../hooks/tool-use/tool-use.ts')).judgeToolUse(call);
  return (await import('./hook-turn.ts')).replyToTurn(hook, call, deadline);
}

function payloadText(): string {
  const limit = LIMITS.hookPayloadBytes;
  const input = readInput(limit);
  if (input.length > limit) throw unusable(`is over the limit of ${sizeText(limit)}`);
  return input.toString();
}
