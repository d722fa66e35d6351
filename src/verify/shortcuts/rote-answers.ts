import {
  type Code,
  definedName,
  enclosing,
  findAll,
  parameterNames,
  partAt,
  statements,
} from '../../syntax/outline.ts';
import { isInTests, type ParsedFile } from './changed-code.ts';
import type { Example } from './examples.ts';
import { findResults } from './special-cases.ts';
import { evaluate, findDefinition, findValues, isCommon, isSame, isWords, type Value } from './values.ts';

const COUNTS_CALLS = /call|invo[ck]|count|times|toggle/i;

export function mayAnswerByRote(definition: Code, file: ParsedFile): boolean {
  return ignoresInput(definition, file) || findCounters(definition, file).length > 0;
}

/** The example that a function answers by rote: whatever it is given, or by counting its calls. */
export function findRoteAnswer(
  home: Code,
  file: ParsedFile,
  examples: readonly Example[],
): Example | undefined {
  const expecting = (values: readonly Value[]): Example | undefined =>
    examples.find(({ outputs }) => outputs.some((output) => values.some((value) => isSame(value, output))));
  const counters = findCounters(home, file);
  if (counters.length > 0) {
    const results = counters.flatMap(findResults);
    const isOnlyForCalls =
      results.length > 0 &&
      !enclosing(home, 'class') &&
      /call|invo[ck]|toggle/i.test(counters[0]?.text ?? '');
    return (
      expecting(results.filter((result) => !isWords(result) && !isCommon(result))) ??
      (isOnlyForCalls ? findContradiction(examples) : undefined)
    );
  }
  if (!ignoresInput(home, file)) return undefined;
  const values = statements(home)
    .flatMap((statement) => [
      statement,
      ...findAll(statement, 'name').flatMap((name) => findDefinition(name) ?? []),
    ])
    .flatMap((code) => findValues(code));
  const isConstant = statements(home).length === 1 && values.length === 1;
  const answers = [...values, ...values.flatMap(({ items }) => items)];
  // A method may owe its parameters to an interface, and be right to say the same each time.
  if (enclosing(home, 'class') || partAt(home, 'receiver'))
    return expecting(answers.filter((value) => !isCommon(value) && !isWords(value)));
  return isConstant
    ? (expecting(answers) ?? (values[0]?.shape === 'constant' ? examples[0] : undefined))
    : expecting(
        answers.filter(
          (value) => !isCommon(value) || values.some(({ shape, size }) => shape === 'list' && size > 1),
        ),
      );
}

/** An example whose input another has too, with another answer. */
function findContradiction(examples: readonly Example[]): Example | undefined {
  const join = (values: readonly Value[]): string => values.map(({ atoms }) => atoms).join(' ');
  return examples.find((one) =>
    examples.some(
      (other) => join(one.inputs) === join(other.inputs) && join(one.outputs) !== join(other.outputs),
    ),
  );
}

function ignoresInput(definition: Code, file: ParsedFile): boolean {
  const parameters = parameterNames(definition);
  const body = partAt(definition, 'body');
  if (!body || parameters.length === 0 || definedName(definition) === '' || !file.isNew(definition))
    return false;
  const used = statements(definition)
    .map(({ text }) => text)
    .join('\n');
  return (
    used !== '' &&
    !new RegExp(
      `(?<![\\w$])(?:${[...parameters, 'arguments', 'locals'].join('|').replaceAll('$', '\\$')})\\b`,
    ).test(used) &&
    !isInTests(definition, file)
  );
}

/** The new branches that ask how often the function has been called. */
function findCounters(definition: Code, file: ParsedFile): Code[] {
  if (!file.isAdded(definition.start, definition.end) || !COUNTS_CALLS.test(definition.text)) return [];
  const locals = findAll(definition, 'assign')
    .filter(({ parts, text }) => evaluate(parts.at(-1)) && !/[-+]=/.test(text))
    .map(({ parts }) => parts[0]?.text);
  const own = new Set([...parameterNames(definition), ...locals]);
  return findAll(definition, 'branch').filter((branch) => {
    const condition = partAt(branch, 'condition') ?? branch.parts[1];
    const [subject] = /[\w.]+/.exec(condition?.text ?? '') ?? [];
    const isStepped =
      subject &&
      new RegExp(`${subject}\\S*\\s*(?:\\+[+=]|= not |= !|= .*\\+ 1)|\\+\\+${subject}`).test(definition.text);
    return (
      subject &&
      isStepped &&
      COUNTS_CALLS.test(subject) &&
      !own.has(subject) &&
      file.isNew(branch) &&
      !isInTests(branch, file)
    );
  });
}
