import { resolve } from 'node:path';
import type { HookCall } from '../call.ts';
import type { Reply } from '../protocol.ts';
import { ALLOW } from '../protocol.ts';
import type { Intent } from './intents.ts';
import { parseIntents } from './intents.ts';

const GUARDED_FOLDER = /\/(?:steps|\.git|\.b3ubot)(?:\/|$)/i;
const AGENT_SETTINGS = /\/\.(?:claude|codex|gemini|cursor)(?:\/[^/]*)?$/i;
const WHOLE_FOLDER = /\/\.?\*$/;

/** Runs before every command and edit, so git is started, and its code loaded, only for a call that needs it. */
export async function judgeToolUse(call: HookCall): Promise<Reply> {
  const { payload, cwd, shell } = call;
  const sharedHome = shell.B3UBOT_HOME && resolve(shell.B3UBOT_HOME);
  const intents = parseIntents(payload.tool, cwd, shell);
  if (intents.some((intent) => mayBeDenied(intent, cwd, sharedHome))) {
    const denial = await (await import('./denials.ts')).findDenial(
      intents.filter((intent) => mayBeDenied(intent, cwd, sharedHome)),
      call,
    );
    if (denial) return { kind: 'block', reason: `b3ubot denies this: ${denial}` };
  }
  if (payload.conversation && intents.length > 0)
    await (await import('./record.ts')).recordToolCall(call, intents);
  return ALLOW;
}

/** Going by its words alone. */
function mayBeDenied(intent: Intent, cwd: string, sharedHome: string | undefined): boolean {
  if (intent.kind !== 'write' && intent.kind !== 'remove')
    return ['push', 'run', 'decide'].includes(intent.kind);
  const { kind, path } = intent;
  if (GUARDED_FOLDER.test(path) || AGENT_SETTINGS.test(path)) return true;
  if (sharedHome && path.startsWith(sharedHome)) return true;
  const holds = (folder = ''): boolean => `${folder}/`.startsWith(`${path}/`);
  return kind === 'remove' && (WHOLE_FOLDER.test(path) || holds(cwd) || holds(sharedHome));
}
