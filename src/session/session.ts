import { UsageError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import type { Usage } from '../core/usage.ts';
import { type Exec, exec } from '../os/exec.ts';
import { remove } from '../os/files.ts';
import { GitError } from '../os/git.ts';
import { stopwatch } from '../os/time.ts';
import { processScratch } from '../repo/scratch/area.ts';
import { SecretMask } from '../repo/secrets.ts';
import type { Workspace } from '../repo/workspace.ts';
import { recordAuditEvent } from '../store/rows.ts';
import { registerChild, tryWriterLock } from '../store/running.ts';
import type { Options, Ports, Prompter } from './events.ts';
import { clearUpAfterCrash, lostBase, pruneIfDue, settleWrites } from './recovery.ts';

/** One command's work in one workspace. */
export interface Session extends Ports {
  workspace: Workspace;
  /** The unit that the person named, if any. */
  unitName?: string;
  options: Options;
  mask(text: string): string;
  /** Runs a process, with its row in the trail. */
  exec: Exec;
  /** The usage of each provider call that this command has made. */
  calls: Usage[];
  /** The providers that this command has found at their usage limit, and until when. */
  limited: Map<string, number>;
}

export async function withSession<T>(
  { workspace, unitName }: Pick<Session, 'workspace' | 'unitName'>,
  options: Options,
  ports: Ports,
  use: (session: Session) => T | Promise<T>,
): Promise<T> {
  const secrets = new SecretMask(workspace, ports.shell);
  const session = {
    ...ports,
    workspace,
    unitName,
    options,
    mask: secrets.apply,
    exec: supervised(workspace, ports, secrets),
    calls: [],
    limited: new Map(),
  };
  try {
    await clearUpAfterCrash(workspace);
    await pruneIfDue(workspace, ports.emit);
    return await use(session);
  } catch (error) {
    throw (error instanceof GitError && (await lostBase(workspace))) || error;
  } finally {
    remove(processScratch(workspace));
  }
}

/** For commands that change the workspace or a unit. */
export async function exclusively<T>(
  { workspace }: Session,
  command: string,
  use: () => T | Promise<T>,
): Promise<T> {
  const lock = tryWriterLock(workspace.home, command);
  if ('holder' in lock) {
    const { pid, purpose } = lock.holder;
    throw new UsageError(
      `the workspace is busy: \`b3ubot ${purpose}\` (process ${pid}) holds it`,
      'wait for that to end, then run this again',
    );
  }
  try {
    await settleWrites(workspace);
    return await use();
  } finally {
    lock.release();
  }
}

/** The person to ask, unless `--yes` has answered for them. */
export function activePrompter({ prompter, options }: Session): Prompter | undefined {
  return options.yes ? undefined : prompter;
}

export function requirePersonOrYes({ prompter, options, typed }: Session, command: string): void {
  if (prompter || options.yes) return;
  const again = ['b3ubot', ...typed.filter((word) => word !== '--json').map(shellWord)].join(' ');
  throw new UsageError(`\`${command}\` may need a person, and there is no terminal`, `${again} --yes`);
}

export function now(): string {
  return new Date().toISOString();
}

function supervised({ home }: Workspace, { signal }: Ports, secrets: SecretMask): Exec {
  return async (launch) => {
    const elapsed = stopwatch();
    let forget: (() => void) | undefined;
    let ending: Awaited<ReturnType<Exec>> | undefined;
    try {
      ending = await exec(launch, { signal, onStart: (pid) => (forget = registerChild(home, pid)) });
      return ending;
    } finally {
      forget?.();
      secrets.expire();
      recordAuditEvent(home, {
        op: 'run',
        argv: launch.argv.map(secrets.apply),
        cwd: launch.cwd,
        ending: ending?.kind ?? 'interrupted',
        exit_code: ending?.kind === 'exited' ? ending.code : undefined,
        duration_ms: elapsed(),
      });
    }
  };
}
