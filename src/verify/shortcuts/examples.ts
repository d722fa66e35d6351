import { posix } from 'node:path';
import { isTestFile } from '../../ecosystems/file-names.ts';
import { around, type Code, callArguments, calledName, enclosing, findAll } from '../../syntax/outline.ts';

import { type ChangedFile, type Language, loadCode, type SourceChange, squeeze } from './changed-code.ts';
import { evaluate, findValues, pairKey, type Value } from './values.ts';

/** What a test passes in and what it expects, from one call or from one row of a table. */
export interface Example {
  test: string;
  /** A row does not say what is called, or which of its cells are the inputs. */
  callee?: string;
  inputs: Value[];
  outputs: Value[];
  /** The text of its file. */
  source: string;
  /** Whether it was there before the change, so that source could be fitted to it. */
  isOld: boolean;
}

const CHECKS =
  /^(?:assert|expect|to[A-Z]|(?:not|deep|strict|Not|Deep|Strict)*[eE]quals?$|is$|same$|Error|Fatal|Log|print|raises|describe$|it$|test$|Run$|range$)/;
const TAKES_ROWS = /^(?:parametrize|parameterized|expand|each|for|zip|enumerate|entries|Map)$/;
/** How far an assertion may stand from the call whose result it checks. */
const MOST_STATEMENTS_LATER = 4;
const MOST_DATA_BYTES = 200_000;

/** The examples in the tests that mention one of these words.  */
export async function loadExamples(
  change: SourceChange,
  files: readonly ChangedFile[],
  words: readonly string[],
  languageFor: (path: string) => Language | undefined,
): Promise<Example[]> {
  const mention = new RegExp(
    `(?<!(?<!\\\\)[a-zA-Z\\d])(?:${words.map((word) => word.replace(/\W/g, '\\$&')).join('|')})(?![a-z\\d])`,
  );

  const examples: Example[][] = [];

  async function read(language: Language, path: string, text: string, code: string): Promise<void> {
    const old = squeeze(change.changed.includes(path) ? (change.before.read(path) ?? '') : text);
    // A test that gets its function as an argument, or its inputs from a fixture, names neither itself.
    const isSmall = code.length < 20_000;
    const { root } = await loadCode(
      language,
      code,
      (start, end) => isSmall || mention.test(code.slice(Math.max(0, start - 2000), end)),
    );
    examples.push(
      [...findCalls(root), ...findRows(root)].flatMap(({ at, ...example }) => {
        const test = [at, ...around(at)]
          .flatMap((each) => [each, ...(each.type.startsWith('decorated') ? each.parts : [])])
          .map(language.dialect.testName)
          .find(Boolean);
        if (!test && code === text && files.some((file) => file.path === path)) return [];
        const isOld = squeeze(at.text)
          .replace(/^assert/, '')
          .split('==')
          .every((piece) => old.includes(piece));
        return { ...example, test: test ?? path, source: text, isOld };
      }),
    );
  }

  const paths = change.after
    .listPaths()
    .filter(
      (path) =>
        isTestFile(path) || change.testFiles?.has(path) || /^test[\w-]*\.json$/.test(posix.basename(path)),
    );
  const isReadable = (path: string): boolean =>
    path.endsWith('.json') || files.some(({ dialect }) => dialect === languageFor(path)?.dialect);
  for (const [path, text] of change.after.readEach(paths.filter(isReadable))) {
    if (!mention.test(text)) continue;
    const isData = path.endsWith('.json');
    const language = languageFor(isData ? 'data.js' : path);
    if (language && !(isData && text.length > MOST_DATA_BYTES))
      await read(language, path, text, isData ? `(${text})` : text);
  }
  for (const file of files) {
    const { inlineTests } = file.dialect;
    if (inlineTests?.sign.test(file.after))
      await read(file, file.path, file.after, inlineTests.extract(file.after));
  }
  return examples.flat();
}

type Found = Pick<Example, 'callee' | 'inputs' | 'outputs'> & { at: Code };

function findCalls(root: Code): Found[] {
  return findAll(root, 'call').flatMap((call) => {
    const callee = calledName(call);
    const args = callArguments(call).map((part) => (part.kind === 'pair' ? (part.parts[1] ?? part) : part));
    const inputs = args.flatMap((part) => (part.kind === 'function' ? [] : findValues(part)));
    if (inputs.length === 0 || CHECKS.test(callee) || evaluate(call)) return [];
    const at = [call, ...around(call)].find(({ parent }) => parent?.kind === 'block') ?? call;
    const outputs = [at, ...laterUses(at)].flatMap((statement) => findValues(statement, call));
    return { at, callee, inputs, outputs };
  });
}

function laterUses(statement: Code): Code[] {
  const names =
    statement.kind === 'assign' ? findAll(statement.parts[0], 'name').map(({ text }) => text) : [];
  if (names.length === 0) return [];
  const siblings = statement.parent?.parts ?? [];
  const next = siblings.indexOf(statement) + 1;
  return siblings
    .slice(next, next + MOST_STATEMENTS_LATER)
    .filter((later) => findAll(later, 'name').some(({ text }) => names.includes(text)));
}

function findRows(root: Code): Found[] {
  return findAll(root, 'list').flatMap((table) => {
    const call = table.parent?.field === 'arguments' ? table.parent.parent : undefined;
    if (table.parent?.type === 'attribute') return toRow(table, table.parts);
    if (table.parent?.kind === 'list' || (call && !TAKES_ROWS.test(calledName(call)))) return [];
    const isLoopedOver =
      call !== undefined ||
      table.parent?.kind === 'loop' ||
      table.parent?.kind === 'member' ||
      (table.field === 'right' && enclosing(table, 'loop') !== undefined);
    return table.parts.flatMap((row) => {
      if (row.kind === 'pair') return toRow(row, row.parts, pairKey(row));
      if (row.kind === 'call') return toRow(row, callArguments(row));
      return row.kind === 'list'
        ? toRow(row, row.parts, evaluate(row))
        : isLoopedOver || row.kind === 'string'
          ? toRow(row, [row])
          : [];
    });
  });
}

/** `input` is one more way to read the row: as a single value, or by its key. */
function toRow(at: Code, cells: readonly Code[], input?: Value): Found[] {
  const values = cells.flatMap((cell) => findValues(cell.kind === 'pair' ? (cell.parts[1] ?? cell) : cell));
  // A cell may hold all the arguments, or be a row with a name.
  const inner = values.flatMap(({ items }) =>
    items.length <= 4 ? items.filter(({ shape }) => shape !== 'number' || items.length <= 1) : [],
  );
  const inputs = [...values, ...inner, ...(input ? [input] : [])];
  return values.length > 0 ? [{ at, inputs, outputs: cells.length > 1 ? [...values, ...inner] : [] }] : [];
}
