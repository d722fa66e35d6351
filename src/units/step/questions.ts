import type { Question } from '../../core/unit.ts';
import { itemText, parseItems, questionStart } from '../../syntax/step-file/items.ts';
import { findSection, type StepFile } from '../../syntax/step-file/step-file.ts';

/** `LEAN` in capitals, or in any case before a colon. */
const LEAN = /[*_]{0,2}(?<![A-Za-z])(?:LEAN[*_]{0,2}(?= )(?! :)|[Ll][Ee][Aa][Nn][*_]{0,2} ?[:：][*_]{0,2})/;

export function parseQuestions(step: StepFile): Question[] {
  const body = findSection(step, 'questions')?.body ?? '';
  const { items } = parseItems(body, 1, questionStart);
  const questions =
    items.length > 0 ? items.map((item) => ({ id: item.id, text: itemText(item) })) : unnumbered(body);
  return questions.map(({ id, text }) => {
    const mark = LEAN.exec(text);
    if (mark === null) return { id, text, lean: undefined };
    const lean = text.slice(mark.index + mark[0].length).replace(/^[ =–—-]* /, '');
    return { id, text: text.slice(0, mark.index).trim(), lean: lean || undefined };
  });
}

/** A plain list of questions is still put to the person. */
function unnumbered(body: string): Omit<Question, 'lean'>[] {
  const { items } = parseItems(body, 1, (line) => {
    const rest = /^(?:[-*+•]|\d+[.)])\s(.*)/s.exec(line.trimStart())?.[1];
    return rest === undefined ? undefined : { id: '', rest };
  });
  const texts = items.map(itemText).filter((text) => text.includes('?') || LEAN.test(text));
  return texts.map((text, index) => ({ id: `Q${index + 1}`, text }));
}
