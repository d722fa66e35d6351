import { EnvironmentError, UsageError } from '../core/errors.ts';
import { holdsOwnHooks } from '../hooks/agents.ts';
import { type HookCall, projectOf } from '../hooks/call.ts';
import { DEFAULT_DEADLINE_SECONDS } from '../hooks/install/entries.ts';
import { beginTurn } from '../hooks/pin.ts';
import type { Reply } from '../hooks/protocol.ts';
import { ALLOW } from '../hooks/protocol.ts';
import { type Session, withSession } from '../session/session.ts';
import { locate } from '../units/find-unit.ts';
import { interruption } from './interruption.ts';

/** The hooks at the two ends of a turn. Each is a session with nobody to ask and no progress to show. */
export async function replyToTurn(
  hook: 'prompt' | 'stop',
  call: HookCall,
  deadline: string | true | undefined,
): Promise<Reply> {
  const signal = AbortSignal.any([interruption(), expiry(deadline, call.agent)]);
  const ports = { emit: () => undefined, signal, typed: [], shell: call.shell, cwd: await projectOf(call) };
  return withSession(await locate([], { ...ports, shell: call.shell }), {}, ports, (session) =>
    replyIn(session, hook, call),
  );
}

async function replyIn(
  session: Session,
  hook: 'prompt' | 'stop',
  { agent, payload }: HookCall,
): Promise<Reply> {
  // Cursor runs Claude Code's hooks beside its own, and a stop is to be counted once.
  const isSecond =
    payload.isFromCursor && agent !== 'cursor' && holdsOwnHooks(session.workspace.root, 'cursor');
  if (isSecond || payload.isCutShort) return ALLOW;
  if (hook === 'prompt') {
    await beginTurn(session.workspace, payload);
    return ALLOW;
  }
  const { endTurn } = await import('../hooks/stop.ts');
  const { turnEndReply } = await import('./terminal/turn-end.ts');
  return turnEndReply(await endTurn(session, payload));
}

/** An agent that runs out of patience first kills the hook and says nothing. */
function expiry(deadline: string | true = String(DEFAULT_DEADLINE_SECONDS), agent: string): AbortSignal {
  const install = `b3ubot hook install ${agent}`;
  if (!/^[1-9]\d{0,5}$/.test(String(deadline)))
    throw new UsageError('--deadline must be a whole number of seconds', install);
  const controller = new AbortController();
  const late = new EnvironmentError(
    `the gates did not end within the hook's deadline of ${deadline} s`,
    `b3ubot check; then name quicker gates under \`hook.gates\` in b3ubot.yaml, or fit the deadline with: ${install}`,
  );
  setTimeout(() => controller.abort(late), Number(deadline) * 1000).unref();
  return controller.signal;
}
