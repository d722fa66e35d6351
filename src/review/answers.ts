import * as z from 'zod/mini';
import { EnvironmentError } from '../core/errors.ts';
import type { Remark } from '../core/review.ts';
import { REVIEW_VERDICTS } from '../core/review.ts';
import { clip, count, firstLine } from '../core/text.ts';
import type { ReadingStep } from './steps.ts';

export const LONGEST_REMARK = 2000;
const MOST_REASONS = 50;
/** Only this many of an answer's last opening braces are tried, and of its closing ones. */
const BRACES_TRIED = 200;

const verdictAnswer = z.object({
  verdict: z.enum(REVIEW_VERDICTS),
  reasons: z.nullish(z.union([z.array(z.string()), z.string()])),
});

const stepAnswer = z.object({
  produced: z.int().check(z.gte(0)),
  findings: z.nullish(
    z.array(
      z.object({
        id: z.catch(z.optional(z.string()), undefined),
        summary: z.string().check(z.regex(/\S/)),
        file: z.nullish(z.string()),
        line: z.nullish(z.int()),
      }),
    ),
  ),
});

interface VerifierAnswer {
  verdict: (typeof REVIEW_VERDICTS)[number];
  reasons: string[];
}

export function readVerdict(text: string): VerifierAnswer {
  const answer = verdictAnswer.safeParse(theObjectWith('verdict', text)).data;
  if (!answer) {
    throw unreadable(
      `\`verdict\` must be one of ${REVIEW_VERDICTS.join(', ')}, and \`reasons\` a list of texts`,
      text,
    );
  }
  const reasons = [answer.reasons ?? []]
    .flat()
    .map((reason) => clip(reason.trim(), LONGEST_REMARK))
    .filter(Boolean)
    .slice(0, MOST_REASONS);
  const isBare = answer.verdict === 'reject' && reasons.length === 0;
  return { verdict: answer.verdict, reasons: isBare ? ['no reason was given'] : reasons };
}

export function readFindings(step: ReadingStep, text: string): (Remark & { id?: string })[] {
  const answer = stepAnswer.safeParse(theObjectWith('produced', text)).data;
  if (!answer) throw unreadable('`produced` must be a count, and each of `findings` have a `summary`', text);
  const findings = answer.findings ?? [];
  if (findings.length !== answer.produced) {
    throw unreadable(
      `${step} states produced=${answer.produced}, but lists ${count(findings.length, 'finding')}`,
      text,
    );
  }
  return findings.map(({ id, summary, file, line }) => ({
    id,
    summary: clip(summary.trim(), LONGEST_REMARK),
    file: file?.replace(/^\.\//, '') || undefined,
    line: line ?? undefined,
  }));
}

/** By finding, the reason that a repair's answer gives for leaving it as it is. */
export function readDismissals(text: string): Map<string, string> {
  const lines = text.matchAll(/^[ \t*`>-]*DISMISS (F\d+)[*`]*:[ \t*`]*(\S.*)/gm);
  return new Map([...lines].map(([, id = '', reason = '']) => [id, clip(reason.trim(), LONGEST_REMARK)]));
}

/**
 * Models put talk and fences around their JSON. Where the key is in the text more than once, an object
 * must start its line, which one quoted in a sentence or a diff does not. Two that disagree are no answer.
 */
function theObjectWith(key: string, text: string): object {
  const isSaidOnce = text.split(`"${key}"`).length === 2;
  const objects = objectsIn(text, isSaidOnce ? /\{(?=\s*")/g : /^\{(?=\s*")/gm).filter(
    (object) => key in object,
  );
  const stated = new Set(objects.map((object) => JSON.stringify(Reflect.get(object, key))));
  const last = objects.at(-1);
  if (!last) throw unreadable(`it holds no JSON object that states \`${key}\``, text);
  if (stated.size > 1) throw unreadable(`it states \`${key}\` in more than one way`, text);
  return last;
}

/** Those that begin at `opening` and end a line. */
function objectsIn(answer: string, opening: RegExp): object[] {
  const text = answer.trim();
  const places = (pattern: RegExp): number[] =>
    [...text.matchAll(pattern)].map(({ index }) => index).slice(-BRACES_TRIED);
  const ends = places(/(?<=\})[ \t]*$/gm);
  return places(opening).flatMap((start) =>
    ends.flatMap((end) => (end > start ? parsed(text.slice(start, end)) : [])),
  );
}

function parsed(text: string): object[] {
  try {
    return [JSON.parse(text)];
  } catch {
    return [];
  }
}

function unreadable(why: string, text: string): EnvironmentError {
  const said = text.trim() ? `It begins: ${firstLine(text, 200)}` : 'It is empty.';
  return new EnvironmentError(
    `The reviewer's answer cannot be read: ${why}. ${said}`,
    'see that the reviewer prints the JSON that its prompt asks for',
  );
}
