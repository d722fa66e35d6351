import type { Hook, HookAgent } from '../../model/hooks/agents.ts';
import type { Reply } from '../../model/hooks/reply.ts';
import { visible } from '../../model/visible.ts';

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
