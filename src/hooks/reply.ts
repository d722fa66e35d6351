import { visible } from '../core/text.ts';
import type { Hook, HookAgent } from './agents.ts';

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
