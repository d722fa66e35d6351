import type { Weakening } from '../../core/gate-result.ts';
import type { Dialect } from '../../ecosystems/dialect.ts';
import { isTestFile } from '../../ecosystems/file-names.ts';
import type { TreeFiles } from '../../repo/tree-files.ts';
import { annotations, around, type Code, loadOutline, type Outline } from '../../syntax/outline.ts';
import type { Grammar } from '../../syntax/tree-sitter.ts';

/** Two trees, and the files to look at. */
export interface SourceChange {
  changed: readonly string[];
  before: Pick<TreeFiles, 'read'>;
  after: TreeFiles;
  /** The files that the check ran as tests, whatever they are called. */
  testFiles?: ReadonlySet<string>;
}

export interface Language {
  grammar: Grammar;
  dialect: Dialect;
}

export interface ChangedFile extends Language {
  path: string;
  /** Empty where the file is absent. */
  before: string;
  after: string;
  /** Whether these characters touch a line that the change wrote, and did not just move. */
  isAdded(start: number, end: number): boolean;
}

export interface ParsedFile extends ChangedFile, Outline {
  /** Whether the change wrote this code, and did not just lay it out anew. */
  isNew(code: Code): boolean;
}

export interface TextEdit {
  start: number;
  end: number;
  text: string;
}

/** What a rule takes for a shortcut. */
export interface Nomination {
  cause: Weakening['cause'];
  file: ChangedFile;
  /** Where it starts, and its text, to which an acceptance is bound. */
  code: Pick<Code, 'start' | 'text'>;
  /** What it does, as a clause. */
  does: string;
  /** The test that it is about, or else its function. */
  subject: string;
  /** What takes it out for an experiment. With no edits, the rule decides alone. */
  edits?: TextEdit[];
}

export function holdsOnlyTests({ testFiles }: SourceChange, { path, after, dialect }: ChangedFile): boolean {
  return isTestFile(path) || (testFiles?.has(path) === true && !dialect.inlineTests?.sign.test(after));
}

export function loadCode(
  { grammar, dialect }: Language,
  source: string,
  isWanted: (start: number, end: number) => boolean = () => true,
): Promise<Outline> {
  return loadOutline(grammar, source, { ...dialect, isWanted });
}

/** Only the functions that have an added line are read in depth. */
export async function parseAdded(file: ChangedFile): Promise<ParsedFile> {
  const old = squeeze(file.before);
  const isNew = ({ start, end, text }: Code): boolean =>
    file.isAdded(start, end) && !old.includes(squeeze(text));
  return { ...file, ...(await loadCode(file, file.after, file.isAdded)), isNew };
}

/** Code without what a formatter may change. */
export function squeeze(text: string): string {
  return text.replace(/[\s'"`,;]/g, '');
}

export function replacing({ start, end }: Code, text: string): TextEdit {
  return { start, end, text };
}

export function lineNumber({ file, code }: Nomination): number {
  return file.after.slice(0, code.start).split('\n').length;
}

/** Whether this code is in a test, or in a part of its file that is only there for tests. */
export function isInTests(code: Code, { dialect }: Language): boolean {
  return [code, ...around(code)].some(
    (each) =>
      (dialect.inlineTests?.sign.test(
        each.kind === 'branch' ? (each.parts[0]?.text ?? '') : annotations(each),
      ) ??
        false) ||
      (each.kind === 'call' && dialect.testName(each) !== undefined),
  );
}
