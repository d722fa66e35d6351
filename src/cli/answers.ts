import type { Result, VerifyResult } from '../core/result.ts';
import type { Session } from '../session/session.ts';
import { judgementJson, resultJson } from './json.ts';
import type { Answer } from './output.ts';
import { judgementText, resultText } from './terminal/endings.ts';
import { isGitHubJob, withoutJobCommands } from './terminal/screen.ts';

export function answerOf(result: Result | VerifyResult): Answer {
  const { outcome } = result;
  return 'passes' in result
    ? { outcome, json: judgementJson(result), text: (style) => judgementText(style, result) }
    : { outcome, json: resultJson(result), text: (style) => resultText(style, result) };
}

/** For a command that runs the gates. One part of a matrix leaves the telling to `report --merge`. */
export async function judgedAnswer(session: Session, result: Result | VerifyResult): Promise<Answer> {
  const { shell, options, workspace } = session;
  const { outcome, unit } = result;
  const tree = 'passes' in result ? result.passes.at(-1)?.tree : undefined;
  const narrative =
    outcome === 'green' && unit?.step
      ? (await import('../units/narrative.ts')).readNarrative(workspace, unit, tree)
      : undefined;
  const answer = answerOf({ ...result, narrative });
  if (!isGitHubJob(shell)) return answer;
  const isPart = options.gate !== undefined && 'json' in options;
  if ('passes' in result && !isPart) {
    const { evidenceOfJudgement } = await import('../reports/report.ts');
    (await import('./github.ts')).reportToGitHub(shell, await evidenceOfJudgement(session, result));
  }
  return { ...answer, text: (style) => withoutJobCommands(answer.text(style)) };
}
