import * as z from 'zod/mini';
import { UsageError } from '../core/errors.ts';
import { BOM } from '../core/source-text.ts';
import { visible } from '../core/text.ts';
import { HOOK_AGENTS, type Hook, type HookAgent, WIRING } from './agents.ts';

/** What an agent says to a hook, in the same words for every agent. */
export interface Payload {
  /** Cursor also runs the hooks that were installed for Claude Code. */
  isFromCursor: boolean;
  conversation: string;
  cwd: string | undefined;
  prompt: string;
  /** A hook's own reason and a background task's notice come to the prompt hook too. */
  isFromPerson: boolean;
  /** A background task is still at work, and the agent will be woken when it ends. */
  isWaiting: boolean;
  /** The agent says that a Stop hook has already sent it back in this turn. */
  isContinuing: boolean;
  /** The person, or an error, ended the turn. */
  isCutShort: boolean;
  tool: { name: string; input: Record<string, unknown> };
}

/** Starts every text that sends an agent back. Some agents then pass that text to the prompt hook. */
export const HOLD_MARK = 'b3ubot holds this turn';
const NOTICE =
  /^\s*(?:\[SYSTEM NOTIFICATION|(?:<system-reminder>[^<]*)?<(?:task|subagent|agent)[-_]notification\b)/i;
const TASK_ENDED = /^(?:completed|failed|killed|stopped|cancell?ed)$/;
/** A server or a watcher never ends, so waiting for one would leave the turn unjudged. */
const ENDLESS =
  /\b(?:dev|serve|server|runserver|start|watch\w*|nodemon|vite|uvicorn|gunicorn|monitor|infinity|tail -\w*[fF]|compose up)\b/i;

const text = z.nullish(z.string());

const taskSchema = z.object({ type: text, status: text, command: text, description: text });
const fields = z.object({
  hook_event_name: text,
  session_id: text,
  conversation_id: text,
  cursor_version: text,
  cwd: text,
  workspace_roots: z.nullish(z.array(z.string())),
  prompt: text,
  source: z.optional(z.unknown()),
  background_tasks: z.catch(z.array(taskSchema), []),
  stop_hook_active: z.nullish(z.boolean()),
  loop_count: z.nullish(z.number()),
  status: text,
  tool_name: text,
  tool_input: z.nullish(z.record(z.string(), z.unknown())),
});

export function parsePayload(hook: Hook, json: string): Payload {
  const parsed = fields.safeParse(parsePayloadJson(json));
  if (!parsed.success) {
    const field = parsed.error.issues[0]?.path[0];
    throw unusable(field ? `has a \`${String(field)}\` of the wrong type` : 'is not a JSON object');
  }
  const said = parsed.data;
  const isEventOf = (agent: HookAgent): boolean => WIRING[agent].events[hook] === said.hook_event_name;
  if (said.hook_event_name && !HOOK_AGENTS.some(isEventOf)) {
    throw unusable(`is for the event ${JSON.stringify(said.hook_event_name.slice(0, 80))}`);
  }
  const prompt = said.prompt ?? '';
  const conversation = said.conversation_id || said.session_id || '';
  if (hook === 'pre-tool-use' ? !said.tool_name : !conversation) {
    throw unusable(`has no \`${hook === 'pre-tool-use' ? 'tool_name' : 'session_id'}\``);
  }
  return {
    isFromCursor: Boolean(said.cursor_version),
    conversation,
    cwd: said.cwd || said.workspace_roots?.[0],
    prompt,
    isFromPerson: said.source !== 'system' && !NOTICE.test(prompt) && !prompt.includes(HOLD_MARK),
    isWaiting: said.background_tasks.some(willEnd),
    isContinuing: Boolean(said.stop_hook_active || said.loop_count),
    isCutShort: said.status === 'aborted' || said.status === 'error',
    tool: { name: said.tool_name ?? '', input: said.tool_input ?? {} },
  };
}

function willEnd({ type, status, command, description }: z.infer<typeof taskSchema>): boolean {
  if (TASK_ENDED.test(status ?? '')) return false;
  return /agent|workflow|teammate/.test(type ?? '') || !ENDLESS.test(`${type} ${command ?? description}`);
}

function parsePayloadJson(json: string): unknown {
  if (json.trim() === '') throw unusable('is empty');
  try {
    return JSON.parse(json.startsWith(BOM) ? json.slice(1) : json);
  } catch {
    throw unusable('is not JSON');
  }
}

export function unusable(flaw: string): UsageError {
  return new UsageError(`the hook's payload ${flaw}`, 'b3ubot check');
}

/** What a hook answers, in the same words for every agent. */
export type Reply =
  /** `note` is for the person. */
  | { kind: 'allow'; note?: string }
  /** Sends the agent back, or denies its tool call. `reason` is for the agent. */
  | { kind: 'block'; reason: string };

export const ALLOW: Reply = { kind: 'allow' };

/** A reply as the agent reads it. No key is to spare: Codex discards an answer with one that it does not know. */
export function replyJson(agent: HookAgent, hook: Hook, reply: Reply): object {
  if (reply.kind === 'block') return blockJson(agent, hook, visible(reply.reason));
  const note = reply.note && visible(reply.note);
  if (agent !== 'cursor') return { systemMessage: note };
  if (hook === 'pre-tool-use') return { permission: 'allow', user_message: note };
  return hook === 'prompt' ? { continue: true, user_message: note } : {};
}

function blockJson(agent: HookAgent, hook: Hook, reason: string): object {
  if (hook === 'stop')
    return agent === 'cursor' ? { followup_message: reason } : { decision: 'block', reason };
  if (agent === 'cursor') return { permission: 'deny', user_message: reason, agent_message: reason };
  if (agent === 'gemini') return { decision: 'deny', reason };
  const denial = { permissionDecision: 'deny', permissionDecisionReason: reason };
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', ...denial } };
}

/** The answers for several checkouts as one. The notes wait for the stop at which none holds the agent. */
export function joinReplies(replies: readonly Reply[]): Reply {
  const reasons = replies.flatMap((reply) => (reply.kind === 'block' ? reply.reason : []));
  if (reasons.length > 0) return { kind: 'block', reason: reasons.join('\n\n') };
  const notes = replies.flatMap((reply) => (reply.kind === 'allow' && reply.note) || []);
  return notes.length > 0 ? { kind: 'allow', note: notes.join('\n') } : ALLOW;
}
