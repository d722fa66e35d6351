import { posix } from 'node:path';
import type { TracedChange } from '../../ecosystems/ecosystem.ts';
import { isSourceFile, isTestFile, nameMatcher, steersARunner } from '../../ecosystems/file-names.ts';
import { collect } from '../../ecosystems/index.ts';
import { splitWords } from '../../syntax/shell.ts';
import { findLiterals, isImported } from './literals.ts';
import { isShellScript, TOOLING_FOLDER } from './trace.ts';

/** Tests read these to check them, and not to check something else by them. */
const SUBJECT_OF_TESTS =
  /(?:^|\/)(?:(?:README|CHANGE|HISTORY|LICEN[CS]E|VERSION)[^/]*|[^/]*\.lock|b3ubot\.yaml)$|^docs?\/|^\./;
const isPackaging = nameMatcher(collect(({ files }) => files?.packaging));
const INLINE_TESTS = collect(({ files }) => files?.inlineTests);
const SOUNDS_EXPECTED =
  /(?<![a-z])(?:goldens?|expect(?:ed|ations)?|baselines?|approved|snapshots?)(?![a-z])/i;
const HANDLES_PATHS = /path|dir|join|resolve|read|open|glob|walk|list|file|folder|embed|URL|root|\s\/\s/i;
const VARYING = /[*?{}$%]/;
const NO_PATH = /^(?:\.{0,2}|utf-?8|ascii|[rwa][bt]?)$/i;

/**
 * Of these changed files, the data that the reference's tests read and its source does not. A reader names
 * a file by its path, whole or in joined parts, or by a folder above it.
 */
export function findExpectedOutput(paths: readonly string[], change: TracedChange): Set<string> {
  const { trace, testFiles } = change;
  const isData = (path: string): boolean =>
    SOUNDS_EXPECTED.test(isSourceFile(path) ? posix.dirname(path) : path) ||
    !(isSourceFile(path) || SUBJECT_OF_TESTS.test(path) || isPackaging(path));
  const data = paths.filter(isData);
  if (data.length === 0) return new Set();
  const all = change.listPaths();
  const existing = new Set(all);
  const candidates = data.filter((path) => existing.has(path));
  if (candidates.length === 0) return new Set();

  const code = all.filter((path) => isSourceFile(path) && !isData(path));
  const isTest = (path: string): boolean => testFiles.has(path) || isTestFile(path) || steersARunner(path);
  const source = code.filter((path) => !isTest(path) && !trace.files.has(path) && !TOOLING_FOLDER.test(path));
  const sourceFolders = new Set(source.flatMap(listFolders));
  const readNames = (readers: readonly string[], role: 'tests' | 'source'): Set<string> => {
    const names = new Set<string>();
    for (const [path, text] of change.readEach(readers))
      for (const name of findPaths(path, text, role)) names.add(name);
    return names;
  };
  const isNamedIn = (names: ReadonlySet<string>, path: string): boolean =>
    [path, ...listFolders(path).filter((folder) => !sourceFolders.has(folder))]
      .flatMap(listEndings)
      .some((name) => names.has(name));

  const byTests = readNames(
    [...code.filter(isTest), ...source.filter((path) => INLINE_TESTS.some(({ files }) => files.test(path)))],
    'tests',
  );
  const byGate = readNames([...trace.files], 'tests');
  for (const command of trace.commands)
    for (const name of splitWords(command).flatMap(splitPaths)) byGate.add(name);
  for (const name of [...trace.words].flatMap(splitPaths)) byGate.add(name);
  // A gate's script may be there to check the data itself. It is not if the code moved with the data.
  const hasNewCode = paths.some((path) => isSourceFile(path) && !isData(path));
  const compares = trace.words.has('diff') || trace.words.has('cmp');
  const read = candidates.filter(
    (path) =>
      isNamedIn(byTests, path) ||
      (isNamedIn(byGate, path) && (SOUNDS_EXPECTED.test(path) || (hasNewCode && compares))),
  );
  if (read.length === 0) return new Set();

  const bySource = readNames(source, 'source');
  return new Set(
    read.filter((path) => {
      const names = [
        path,
        path.replace(/\.json$/, ''),
        ...listFolders(path).filter((folder, at) => at === 0 || !sourceFolders.has(folder)),
      ].flatMap(listEndings);
      // The product may write a file of the same name as the one that it is compared with.
      const telling = SOUNDS_EXPECTED.test(path) ? names.filter((name) => SOUNDS_EXPECTED.test(name)) : names;
      return !telling.some((name) => bySource.has(name));
    }),
  );
}

/** The innermost first. */
function listFolders(path: string): string[] {
  const folder = posix.dirname(path);
  return folder === '.' ? [] : [folder, ...listFolders(folder)];
}

/** `a/b` and `b`: where a path in code starts is not known. */
function listEndings(path: string): string[] {
  return path.split('/').map((_, at, parts) => parts.slice(at).join('/'));
}

function findPaths(path: string, whole: string, role: 'tests' | 'source'): string[] {
  if (isShellScript(path, whole)) return splitWords(whole).flatMap(splitPaths);
  const start = isTestFile(path) ? undefined : INLINE_TESTS.find(({ files }) => files.test(path))?.start;
  const inlineTests = start && (start.exec(whole)?.index ?? whole.length);
  const text = role === 'tests' ? whole.slice(inlineTests) : whole.slice(0, inlineTests);

  const joined: { path: string; start: number; end: number }[] = [];
  for (const literal of findLiterals(text)) {
    if (role === 'tests' && isImported(text, literal) && !literal.text.endsWith('.json')) continue;
    const last = joined.at(-1);
    const part = literal.text + (/^\s*\+/.test(text.slice(literal.end, literal.end + 4)) ? '*' : '');
    if (last && /^(?:\s*[,/]\s*f?|\)\.join(?:path)?\()$/.test(text.slice(last.end, literal.start)))
      Object.assign(last, { path: `${last.path}/${part}`, end: literal.end });
    else joined.push({ path: part, start: literal.start, end: literal.end });
  }
  const isPath = ({ path, start, end }: (typeof joined)[number]): boolean =>
    /[./]/.test(path) ||
    HANDLES_PATHS.test(text.slice(Math.max(text.lastIndexOf('\n', start), start - 80, 0), end));
  return joined.filter(isPath).flatMap((each) => splitPaths(each.path));
}

/** The fixed stretches of a path. A name with an extension ends one, since it may be an item of a list. */
function splitPaths(path: string): string[] {
  const parts = path.split('/').filter((part) => !NO_PATH.test(part));
  const marked = parts.map((part) =>
    VARYING.test(part) ? '\0' : /\w\.\w+$/.test(part) ? `${part}\0` : part,
  );
  return marked
    .join('/')
    .split(/\/?\0\/?/)
    .filter(Boolean);
}
