import { Fault, Problem } from '../model/problem.ts';
import { firstLine } from '../model/text.ts';
import { errorCode, errorMessage } from '../system/errors.ts';
import { GitError } from '../system/git.ts';
import { styleFor } from '../ui/terminal/style.ts';
import { answerOf } from './answers.ts';
import { Interrupted } from './interruption.ts';
import { deliver } from './output.ts';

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
export function reportTrouble(error: unknown, asJson: boolean): void {
  if (process.env.B3UBOT_DEBUG && error instanceof Error) process.stderr.write(`${error.stack}\n`);
  const { outcome, message, next } = problemOf(error);
  const style = styleFor(process.stderr.isTTY, process.env);
  deliver(answerOf({ outcome, message, next }), asJson, style, process.stderr);
  if (error instanceof Interrupted) process.exitCode = error.exitCode;
}

/** git and cp give the system's words, and no code. */
function codeIn(message: string): string {
  if (/No space left on device|Disk quota exceeded|Out of diskspace/i.test(message)) return 'ENOSPC';
  return message.includes('Read-only file system') ? 'EROFS' : '';
}

export function problemOf(error: unknown): Problem {
  if (error instanceof Problem) return error;
  if (error instanceof Interrupted)
    return new Fault(error.message, 'b3ubot status   (it names the command that goes on)');
  const message = firstLine(errorMessage(error), 1000);
  const remedy = SYSTEM_REMEDIES[errorCode(error) ?? codeIn(errorMessage(error))];
  if (remedy) return new Fault(message, remedy);
  if (error instanceof GitError)
    return new Fault(error.message, 'see whether `git status` works here, then run this again');
  return new Fault(
    `b3ubot itself failed: ${message}`,
    'run this again with B3UBOT_DEBUG=1, and report what it prints',
  );
}
