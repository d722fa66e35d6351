import { EnvironmentError, errorCode, errorMessage, UserFacingError } from '../core/errors.ts';
import { firstLine, shellWord } from '../core/text.ts';
import { GitError } from '../os/git.ts';
import { answerOf } from './answers.ts';
import { Interrupted } from './interruption.ts';
import { deliver } from './output.ts';
import { styleFor } from './terminal/style.ts';

const FREE_SPACE = 'free some disk space, then run this again';
/** In Codex, another data home would hide the work from the hooks, which run outside its sandbox. */
const GET_ACCESS = Object.keys(process.env).some((name) => name.startsWith('CODEX_SANDBOX'))
  ? "Codex's sandbox keeps .git read-only: ask for the person's approval to run this outside it"
  : 'make that place writable, or set B3UBOT_HOME to a folder that is; then run this again';
const CLEAR_THE_WAY =
  'a file is where a folder must be: move it, or correct B3UBOT_HOME; then run this again';
const SYSTEM_REMEDIES: Record<string, string> = {
  ENOSPC: FREE_SPACE,
  EDQUOT: FREE_SPACE,
  EFBIG: FREE_SPACE,
  EEXIST: CLEAR_THE_WAY,
  ENOTDIR: CLEAR_THE_WAY,
  EROFS: GET_ACCESS,
  EACCES: GET_ACCESS,
  EPERM: GET_ACCESS,
};

/** The last stop for anything thrown: its cause and the next command, and a stack only on request. */
export function reportError(error: unknown, asJson: boolean): void {
  if (process.env.B3UBOT_DEBUG && error instanceof Error) process.stderr.write(`${error.stack}\n`);
  const known = toUserFacingError(error);
  const { outcome, message, limit } = known;
  // Hours later, the person may not know what was typed.
  const next = limit
    ? known.nextWith(['b3ubot', ...process.argv.slice(2).map(shellWord)].join(' '))
    : known.next;
  const style = styleFor(process.stderr.isTTY, process.env);
  deliver(answerOf({ outcome, message, next, limit }), asJson, style, process.stderr);
  if (error instanceof Interrupted) process.exitCode = error.exitCode;
}

/** git and cp give the system's words, and no code. */
function codeIn(message: string): string {
  if (/No space left on device|Disk quota exceeded|Out of diskspace/i.test(message)) return 'ENOSPC';
  return message.includes('Read-only file system') ? 'EROFS' : '';
}

export function toUserFacingError(error: unknown): UserFacingError {
  if (error instanceof UserFacingError) return error;
  if (error instanceof Interrupted)
    return new EnvironmentError(error.message, 'b3ubot status   (it names the command that goes on)');
  const message = firstLine(errorMessage(error), 1000);
  const remedy = SYSTEM_REMEDIES[errorCode(error) ?? codeIn(errorMessage(error))];
  if (remedy) return new EnvironmentError(message, remedy);
  if (error instanceof GitError)
    return new EnvironmentError(error.message, 'see whether `git status` works here, then run this again');
  return new EnvironmentError(
    `b3ubot itself failed: ${message}`,
    'run this again with B3UBOT_DEBUG=1, and report what it prints',
  );
}
