import { steersARunner } from '../../ecosystems/file-names.ts';
import { collect } from '../../ecosystems/index.ts';
import { grammarFor } from '../../syntax/tree-sitter.ts';
import {
  type ChangedFile,
  holdsOnlyTests,
  type Language,
  type Nomination,
  parseAdded,
  type SourceChange,
} from './changed-code.ts';
import { loadExamples } from './examples.ts';
import { type Candidate, findCandidates, nominateHardCoded, searchWords } from './hard-coded.ts';
import { mayBeHollow, nominateHollowTests } from './hollow-tests.ts';
import { nominatePlaceholders } from './placeholders.ts';
import { nominateTricks } from './tricks.ts';

const NOT_THE_PRODUCT =
  /(?:^|\/)(?:node_modules|vendor|third_party|dist|examples?|docs?|bench(?:es|marks?)?|migrations|templates?)\/|\.min\.js$|\.config\.\w+$/;
const GENERATED = /@generated|Code generated .* DO NOT EDIT|[gG]enerated by/;
/** Larger than any file that is written by hand. */
const MOST_BYTES = 500_000;
/** A line with none of these starts no comparison, table, function, handler or result. */
const WORTH_PARSING = /[=!]=|=>|[:([{]|\b(?:in|is|return|pass|raise|throw|true|false)\b|^\s*[-\d"]/;

/** What the rules take for shortcuts in a change. `findsOldSkips` says that a run shows newly skipped tests. */
export async function nominate(change: SourceChange, { findsOldSkips = false } = {}): Promise<Nomination[]> {
  const dialects = await Promise.all(collect((ecosystem) => ecosystem.loadDialect?.()));
  function languageFor(path: string): Language | undefined {
    const grammar = grammarFor(path);
    const dialect = dialects.find(({ grammars }) => grammar && grammars.includes(grammar));
    return grammar && dialect && { grammar, dialect };
  }

  const files = readChangedFiles(change, languageFor);
  const found: Nomination[] = [];
  const candidates: Candidate[] = [];
  for (const file of files.filter(({ after }) => after !== '')) {
    const isTests = holdsOnlyTests(change, file);
    const holdsTests = isTests || file.dialect.inlineTests?.sign.test(file.after);
    if (holdsTests && mayBeHollow(file))
      found.push(...(await nominateHollowTests(file, files, findsOldSkips)));
    if (isTests || steersARunner(file.path) || !hasCodeToRead(file)) continue;
    const parsed = await parseAdded(file);
    candidates.push(...findCandidates(parsed));
    found.push(...nominateTricks(parsed), ...(await nominatePlaceholders(parsed, files)));
  }

  const words = [...new Set(candidates.flatMap(searchWords))];
  if (words.length === 0) return found;
  const examples = await loadExamples(
    change,
    [...new Set(candidates.map(({ file }) => file))],
    words,
    languageFor,
  );
  const fitted = candidates.flatMap((candidate) => nominateHardCoded(candidate, examples));
  return [
    ...found,
    ...fitted.filter(({ file, code }) => !found.some((each) => each.file === file && each.code === code)),
  ];
}

function hasCodeToRead({ after, dialect, isAdded }: ChangedFile): boolean {
  for (const { 0: line, index } of after.matchAll(/.+/g)) {
    const isSuspect = (): boolean =>
      WORTH_PARSING.test(line) || dialect.tricks.some(({ pattern }) => pattern.test(line));
    if (
      isAdded(index, index + line.length) &&
      !/^\s*(?:#|\/\/)(?!.*(?:TODO|FIXME))/.test(line) &&
      isSuspect()
    )
      return true;
  }
  return false;
}

function readChangedFiles(
  change: SourceChange,
  languageFor: (path: string) => Language | undefined,
): ChangedFile[] {
  const files = change.changed.flatMap((path) => {
    const language = NOT_THE_PRODUCT.test(path) ? undefined : languageFor(path);
    if (!language) return [];
    const [before = '', after = ''] = [change.before.read(path), change.after.read(path)];
    // Only a file that was known to be generated is: a new comment must not switch the search off.
    return after.length > MOST_BYTES || GENERATED.test((before || after).slice(0, 500))
      ? []
      : { ...language, path, before, after };
  });
  const removed = new Set(
    files.flatMap(({ before, after }) => surplusLines(before, after).map(({ text }) => text)),
  );
  return files.map((file) => {
    const added = surplusLines(file.after, file.before).filter(({ text }) => !removed.has(text));
    return { ...file, isAdded: (start, end) => added.some(({ at }) => start <= at.end && at.start < end) };
  });
}

/** The lines that `text` has more often than `other`, whatever their indent. */
function surplusLines(text: string, other: string): { text: string; at: { start: number; end: number } }[] {
  const counts = new Map<string, number>();
  const lines = (source: string): RegExpExecArray[] => [...source.matchAll(/\S(?:.*\S)?/g)];
  const own = lines(text);
  for (const [line] of own) counts.set(line, (counts.get(line) ?? 0) + 1);
  for (const [line] of lines(other)) counts.set(line, (counts.get(line) ?? 0) - 1);
  return own.flatMap(({ 0: line, index }) =>
    (counts.get(line) ?? 0) > 0 ? { text: line, at: { start: index, end: index + line.length } } : [],
  );
}
