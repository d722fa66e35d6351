import { mapInTurn } from '../core/collections.ts';
import { EnvironmentError, UsageError } from '../core/errors.ts';
import { holdsOwnHooks } from '../hooks/agents.ts';
import type { HookCall } from '../hooks/call.ts';
import { findCurrentCheckout } from '../hooks/call.ts';
import { DEFAULT_DEADLINE_SECONDS } from '../hooks/install/entries.ts';
import type { Reply } from '../hooks/protocol.ts';
import { ALLOW, joinReplies } from '../hooks/protocol.ts';
import { endTurn } from '../hooks/stop.ts';
import { beginTurn, findTurn, listTouchedRoots } from '../hooks/turn.ts';
import type { Session } from '../session/session.ts';
import { withSession } from '../session/session.ts';
import { locate } from '../units/find-unit.ts';
import { interruption } from './interruption.ts';

/** The hooks at the two ends of a turn. Each checkout is a session with nobody to ask and no progress to show. */
export async function replyToTurn(
  hook: 'prompt' | 'stop',
  call: HookCall,
  deadline: string | true | undefined,
): Promise<Reply> {
  const { agent, payload, shell } = call;
  const signal = AbortSignal.any([interruption(), expiry(deadline, agent)]);
  const current = findCurrentCheckout(call).root;
  // Cursor runs Claude Code's hooks beside its own, and a stop is to be counted once.
  const isSecond = payload.isFromCursor && agent !== 'cursor' && holdsOwnHooks(current, 'cursor');
  if (isSecond || payload.isCutShort || (hook === 'prompt' && !payload.isFromPerson)) return ALLOW;

  async function inSession<T>(cwd: string, use: (session: Session) => Promise<T>): Promise<T> {
    const ports = { emit: () => undefined, signal, typed: [], shell, cwd };
    return withSession(await locate([], ports), {}, ports, use);
  }

  if (hook === 'prompt') {
    await inSession(current, ({ workspace }) => beginTurn(workspace, call));
    return ALLOW;
  }
  const turn = findTurn(call);
  const roots = turn ? listTouchedRoots(call, turn) : [current];
  const replies = await mapInTurn(roots, async (root) => {
    const place = root === current && roots.length === 1 ? undefined : root;
    try {
      const result = await inSession(root, (session) => endTurn(session, call, turn, roots));
      const isQuiet =
        result.end.kind === 'unchanged' && result.lost.length + result.leftBranches.length === 0;
      return isQuiet ? ALLOW : (await import('./terminal/turn-end.ts')).stopReply(result, place);
    } catch (error) {
      if (roots.length === 1) throw error;
      // Trouble in one checkout must not let the work in another go.
      const { message, next } = (await import('./errors.ts')).toUserFacingError(error);
      return { kind: 'allow', note: `b3ubot: NOT VERIFIED: in ${root}: ${message}\nNext: ${next}` } as const;
    }
  });
  return joinReplies(replies);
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
