import { judgementJson, resultJson } from '../ui/json.ts';
import { judgementText, resultText } from '../ui/terminal/endings.ts';
import type { Judgement, Result } from '../workflow/result.ts';
import type { Answer } from './command.ts';

export function answerOf(result: Result | Judgement): Answer {
  const { outcome } = result;
  return 'passes' in result
    ? { outcome, json: judgementJson(result), text: (style) => judgementText(style, result) }
    : { outcome, json: resultJson(result), text: (style) => resultText(style, result) };
}
