import { isatty } from 'node:tty';
import { UsageError } from '../core/errors.ts';
import { shellWord } from '../core/text.ts';
import { isWithin, readStats } from '../os/files.ts';
import { GitError, requireRecentGit } from '../os/git.ts';
import { showInPager } from '../os/programs.ts';
import { rememberOwnOutput } from '../repo/outputs.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Options, Ports } from '../session/events.ts';
import { exclusively, type Session, withSession } from '../session/session.ts';
import { locate } from '../units/find-unit.ts';
import { interruption, throwIfInterrupted } from './interruption.ts';
import type { Answer } from './output.ts';
import { deliver } from './output.ts';
import { narrator } from './terminal/narrator.ts';
import { createPrompter } from './terminal/prompter.ts';
import { Screen } from './terminal/screen.ts';
import { line } from './terminal/style.ts';

type Flags = Options & { json?: boolean };

export interface Invocation {
  /** `[workspace] [unit]`. */
  words: readonly string[];
  options: Flags;
  /** The name to hold the workspace's lock under, for a command that writes. */
  lockAs?: string;
}

export async function inSession(
  { words, options, lockAs }: Invocation,
  act: (session: Session) => Promise<Answer>,
): Promise<void> {
  let workspace: Workspace | undefined;
  await atTerminal(options, async (ports) =>
    withSession(await locate(words, ports), options, ports, async (session) => {
      ({ workspace } = session);
      // Asking costs a process, so it is done at the first use in a workspace, and after trouble.
      if (!readStats(workspace.home.own)) requireRecentGit();
      const answer = await (lockAs ? exclusively(session, lockAs, () => act(session)) : act(session));
      return sayingWhere(answer, session);
    }),
  );
  if (workspace) rememberOwnOutput(workspace);
}

/** Typed where the person is, the next command would judge another project. */
function sayingWhere(answer: Answer, { workspace, cwd }: Session): Answer {
  const hasNext = 'next' in answer.json && Boolean(answer.json.next);
  if (!hasNext || isWithin(workspace.root, cwd)) return answer;
  const where = `  (first: cd ${line(shellWord(workspace.root))})`;
  return { ...answer, text: (style) => `${answer.text(style)}\n${where}` };
}

/** Gives a workflow its ports, and prints its answer. With `--json`, stdout is kept for the object. */
export async function atTerminal(options: Flags, act: (ports: Ports) => Promise<Answer>): Promise<void> {
  const { env: shell, stdout, stderr } = process;
  const stream = options.json ? stderr : stdout;
  const screen = new Screen(stream, shell);
  const signal = interruption();
  const prompter = isatty(0) ? createPrompter(screen, process.stdin, signal, shell) : undefined;
  const page = (text: string): void => void (showInPager(text, shell) || screen.say(text));
  const canPage = prompter && stream.isTTY && !options.json && !options.yes;
  try {
    const answer = await act({
      emit: narrator(screen, canPage ? page : undefined),
      prompter,
      signal,
      typed: process.argv.slice(2),
      shell,
      cwd: process.cwd(),
    });
    screen.rest();
    deliver(answer, options.json === true, screen.style, stream);
  } catch (error) {
    await throwIfInterrupted(signal);
    if (error instanceof GitError ? error.status !== undefined : error instanceof UsageError)
      requireRecentGit();
    throw error;
  } finally {
    screen.rest();
  }
}
