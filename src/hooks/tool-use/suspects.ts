import type { Intent } from './intents.ts';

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
