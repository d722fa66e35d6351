import { resolve } from 'node:path';
import type { HookCall } from '../call.ts';
import { ALLOW, type Reply } from '../reply.ts';
import { intentsOf } from './intents.ts';
import { isSuspect } from './suspects.ts';

/** Runs before every command and edit, so the workspace's code is loaded only for a call that may concern it. */
export async function judgeToolUse(call: HookCall): Promise<Reply> {
  const { payload, cwd, shell } = call;
  const sharedHome = shell.B3UBOT_HOME && resolve(shell.B3UBOT_HOME);
  const suspects = intentsOf(payload.tool, cwd, shell).filter((intent) => isSuspect(intent, cwd, sharedHome));
  if (suspects.length === 0) return ALLOW;
  const { objectionTo } = await import('./objections.ts');
  const objection = objectionTo(suspects, call);
  return objection ? { kind: 'block', reason: `b3ubot denies this: ${objection}` } : ALLOW;
}
