import { resolve } from 'node:path';
import type { HookCall } from '../call.ts';
import { ALLOW, type Reply } from '../protocol.ts';
import { type Intent, intentsOf } from './intents.ts';

/** Runs before every command and edit, so the workspace's code is loaded only for a call that may concern it. */
export async function judgeToolUse(call: HookCall): Promise<Reply> {
  const { payload, cwd, shell } = call;
  const sharedHome = shell.B3UBOT_HOME && resolve(shell.B3UBOT_HOME);
  const suspects = intentsOf(payload.tool, cwd, shell).filter((intent) => isSuspect(intent, cwd, sharedHome));
  if (suspects.length === 0) return ALLOW;
  const { objectionTo } = await import('./denials.ts');
  const objection = await objectionTo(suspects, call);
  return objection ? { kind: 'block', reason: `b3ubot denies this: ${objection}` } : ALLOW;
}

const GUARDED_FOLDER = /\/(?:steps|\.git|\.b3ubot)(?:\/|$)/i;
const AGENT_SETTINGS = /\/\.(?:claude|codex|gemini|cursor)(?:\/[^/]*)?$/i;
const WHOLE_FOLDER = /\/\.?\*$/;

/**
 * Whether an intent could be one to deny, going by its words alone. This is asked before every tool
 * call, and nearly always spares finding the workspace.
 */
export function isSuspect(intent: Intent, cwd: string, sharedHome: string | undefined): boolean {
  if (intent.kind !== 'write' && intent.kind !== 'remove') return true;
  const { kind, path } = intent;
  if (GUARDED_FOLDER.test(path) || AGENT_SETTINGS.test(path)) return true;
  if (sharedHome && path.startsWith(sharedHome)) return true;
  const holds = (folder = ''): boolean => `${folder}/`.startsWith(`${path}/`);
  return kind === 'remove' && (WHOLE_FOLDER.test(path) || holds(cwd) || holds(sharedHome));
}
