import type { TestResult } from '../../core/check-result.ts';

/** The lines of a trace that give values. Many runners keep those out of the message. */
const VALUE_LINE =
  /^[ \t]*(?:E {2,}|[+-] |(?:left|right|expected|received|actual|got|want)\b[\w ]{0,20}:|\S{1,200} [!=]==? ).*/gim;

/** What differs between two runs of the same code, or between two copies of it. */
const INCIDENTAL = new RegExp(
  [
    /(?<![\w.])(?:file:\/\/)?(?:\/[^\s/'"`,()[\]<>]+){2,}\/?/, // an absolute path
    /\b0x[\da-f]{6,}|@[\da-f]{6,8}\b|\bid='\d+'/, // an address
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/,
    /\b(?:\d{4}-\d\d-\d\d[T ])?\d\d?:\d\d:\d\d(?:[.,]\d+)?|\bdatetime\(\d[\d, ]*|\b1\d{9}(?:\d{3})?(?:\.\d+)?\b/, // a moment
    /\b\d+(?:\.\d+)? ?(?:[mnµu]?s|secs?|(?:milli)?seconds)\b|\b(?:duration\w*|time|elapsed|took)\W{1,3}\d+(?:[.:]\d+)?/,
    /(?<=\.[a-z]{1,4}|localhost|\d\.\d{1,3}|\]):\d+(?::\d+)?|\b(?:line|pid|port|process|thread|goroutine)\W{1,2}\d+|(?<=' )\(\d+\)/,
    /\btmp[\w-]{6,}/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gi',
);

export function describeFailure({
  message = '',
  details = '',
}: Pick<TestResult, 'message' | 'details'>): string {
  return [message, ...(details.match(VALUE_LINE) ?? [])].join('\n');
}

export function steadyText(text: string): string {
  return text.replace(INCIDENTAL, '_').replace(/\s+/g, ' ').trim();
}

/** `now` has the failure from each run of one tree. Words on which those disagree are chance, and do not count. */
export function isSameFailure(before: string, now: readonly string[]): boolean {
  if (now.includes(before)) return true;
  const [old, texts] = [steadyText(before), new Set(now.map(steadyText))];
  if (texts.has(old) || texts.size < 2) return texts.has(old);
  const collectWords = (text: string): Set<string> => new Set(text.match(/-?[\w.]+/g));
  const [first = [], ...others] = [...texts].map(collectWords);
  const oldWords = collectWords(old);
  return [...first].every((word) => oldWords.has(word) || others.some((words) => !words.has(word)));
}
