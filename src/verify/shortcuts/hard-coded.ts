import { posix } from 'node:path';
import { type Code, calledName, definedName, findAll, operator } from '../../syntax/outline.ts';
import type { Nomination, ParsedFile } from './changed-code.ts';
import type { Example } from './examples.ts';
import { findRoteAnswer, mayAnswerByRote } from './rote-answers.ts';
import { computes, findSpecialCases, type Key, type SpecialCase } from './special-cases.ts';
import { isCommon, isParticular, isSame, isWithin, isWords, toList, type Value } from './values.ts';

/** A function that could be fitted to tests, before any test is read. */
export interface Candidate {
  file: ParsedFile;
  home: Code | undefined;
  name: string;
  cases: SpecialCase[];
  isGeneral: boolean;
}

interface Hit extends SpecialCase {
  example: Example;
  /** Whether its result is one that the test spells out. */
  isExact: boolean;
}

/** A real table has entries that no test asks for. One made from the tests has few or none. */
const LEAST_SHARE_TESTED = 0.6;
/** So many single words are a field's own terms, even if each has a test. */
const LEAST_VOCABULARY = 8;

export function findCandidates(file: ParsedFile): Candidate[] {
  const homes = new Map<Code | undefined, SpecialCase[]>();
  for (const each of findAll(file.root, 'function')) if (mayAnswerByRote(each, file)) homes.set(each, []);
  const bare = new Set(homes.keys());
  for (const each of findSpecialCases(file)) homes.get(each.home)?.push(each) ?? homes.set(each.home, [each]);
  return [...homes].flatMap(([home, cases]) => {
    const isGeneral = computes(home);
    const couldTell = (each: SpecialCase): boolean =>
      (isSpecific(each) ||
        (!each.isComputed &&
          each.keys.some(({ against }) => against !== 'state') &&
          (!isGeneral || !isPlain(each)))) &&
      file.isNew(each.code);
    return bare.has(home) || cases.some(couldTell)
      ? { file, home, name: nameInTests(home, file), cases, isGeneral }
      : [];
  });
}

/** A module's one export is known by the module's name. */
function nameInTests(home: Code | undefined, { path }: ParsedFile): string {
  const name = home ? definedName(home) : '';
  return name === 'exports' || name === 'default'
    ? posix.parse(path).name.replace(/\W+(\w?)/g, (_, next: string) => next.toUpperCase())
    : name;
}

/** The words by which to find a candidate's tests: its name, its callers', and what its telling keys hold. */
export function searchWords({ file, name, cases }: Candidate): string[] {
  const callers = findAll(file.root, 'function').filter(
    ({ text }) => name !== '' && text.includes(`${name}(`),
  );
  const atoms = cases
    .filter(isSpecific)
    .slice(0, 20)
    .map(({ keys }) => joinKeys(keys).atoms.toSorted((a, b) => b.length - a.length)[0]);
  return [name, ...callers.slice(0, 3).map(definedName), ...atoms].flatMap((word) => word || []);
}

export function nominateHardCoded(candidate: Candidate, all: readonly Example[]): Nomination[] {
  const { file, home, name, cases } = candidate;
  const mention = new RegExp(`\\b${name}\\b`);
  const callers = new Set(all.flatMap(({ callee, source }) => (callee === name ? source : [])));
  const mentions = new Set(
    [...new Set(all.map(({ source }) => source))].filter((source) => name !== '' && mention.test(source)),
  );
  // A test may call the function by another name, as in `check(candidate)`.
  const own = all.filter(
    ({ callee, source }) => callee === name || (mentions.has(source) && (!callee || !callers.has(source))),
  );
  const hits = cases.flatMap(
    (each) =>
      findHit(each, own) ?? (isSpecific(each) || !isPlain(each) ? findHit(each, all, true) : undefined) ?? [],
  );
  const fitted = chooseFitted(candidate, hits);
  const [first] = fitted;
  const subject = name || 'the source';
  if (first) {
    const edits = fitted.every((hit) => hit.edits.length > 0)
      ? fitted.flatMap((hit) => hit.edits)
      : undefined;
    return [
      {
        cause: 'hard_coded',
        file,
        code: { start: first.code.start, text: fitted.map(({ code }) => code.text).join('\n') },
        does: `${subject} singles out the test's own input`,
        subject: first.example.test,
        edits,
      },
    ];
  }
  const example =
    home &&
    findRoteAnswer(
      home,
      file,
      own.filter(({ isOld }) => isOld),
    );
  return home && example
    ? [
        {
          cause: 'hard_coded',
          file,
          code: home,
          does: `${subject} gives the test's answer without working it out`,
          subject: example.test,
        },
      ]
    : [];
}

function joinKeys(keys: readonly Key[]): Value {
  const [first] = keys;
  return (keys.length === 1 ? first?.value : toList(keys.map(({ value }) => value))) as Value;
}

/** Keys that honest code has all the time, as base cases do. */
function isPlain({ keys }: SpecialCase): boolean {
  return (
    keys.every(({ value, against }) => (against === 'size' ? Number(value.atoms[0]) < 2 : isCommon(value))) &&
    !isSpecific({ keys })
  );
}

function isSpecific({ keys }: Pick<SpecialCase, 'keys'>): boolean {
  const joined = joinKeys(keys);
  const isAllInput = keys.every(({ against }) => against === 'whole');
  return (
    keys.some(({ value }) => isParticular(value)) ||
    (isParticular(joined) && !isWords(joined) && (isAllInput || joined.atoms.length > 2))
  );
}

/** The example whose input the case picks out, and whose answer it gives. */
function findHit(special: SpecialCase, examples: readonly Example[], isIndirect = false): Hit | undefined {
  const { keys, results, isComputed } = special;
  const isTelling = isSpecific(special);
  if (!isTelling && (isComputed || keys.every(({ against }) => against === 'state'))) return undefined;
  const hits = examples.flatMap((example): Hit[] => {
    if (!keys.every((key) => matches(key, example))) return [];
    const isExact = results.some(
      (result) => result.shape !== 'constant' && example.outputs.some((output) => isSame(result, output)),
    );
    const isYesOrNo = results.every(({ shape }) => shape === 'constant');
    const fits = isIndirect
      ? isExact && (isTelling || !results.every(isCommon))
      : isExact || isYesOrNo || isTelling;
    return fits ? [{ ...special, example, isExact }] : [];
  });
  return (
    hits.find(({ example, isExact }) => example.isOld && isExact) ??
    hits.find(({ example }) => example.isOld) ??
    hits[0]
  );
}

function matches({ value, against }: Key, { inputs }: Example): boolean {
  const all = toList(inputs) as Value;
  if (against === 'size')
    return inputs.some(
      ({ shape, size, atoms }) => shape !== 'number' && [size, atoms.length].includes(Number(value.atoms[0])),
    );
  if (against === 'state' && isCommon(value)) return true;
  if (against !== 'whole')
    return isWithin(value, all) || (isWords(value) && all.atoms.join('').includes(value.atoms.join('')));
  return (
    inputs.some((input) => isSame(value, input)) ||
    (value.atoms.length > 1 && isWithin(value, all)) ||
    isSame(value, all)
  );
}

/** The hits that base cases, real tables and chance do not explain. */
function chooseFitted({ file, cases, isGeneral }: Candidate, all: readonly Hit[]): Hit[] {
  const subject = ({ keys }: SpecialCase): string | undefined => keys[0]?.subject;
  const tables = new Set(
    [...new Set(all.map(subject))].filter((name) =>
      isRealTable(
        cases.filter((each) => subject(each) === name),
        all.filter((hit) => subject(hit) === name),
        file,
      ),
    ),
  );
  const hits = all.filter(
    (hit) =>
      file.isNew(hit.code) &&
      (!tables.has(subject(hit)) ||
        (!hit.isEntry && isSpecific(hit) && !isWords(joinKeys(hit.keys)) && hit.isExact)),
  );
  const telling = hits.filter(
    (hit) => !isPlain(hit) && !(isGeneral && (continuesBaseCases(hit, cases) || isBoundary(hit))),
  );
  // In a function that only chooses among literals, even base cases are no more than answers.
  const answers = isGeneral ? [] : hits.filter((hit) => hit.example.isOld && isBareAnswer(hit));
  const isFitted =
    telling.some((hit) => isEnoughAlone(hit, isGeneral)) ||
    telling.filter((hit) => hit.example.isOld && isWhole(hit)).length > 1 ||
    telling.filter((hit) => isWhole(hit) && isNumeric(hit)).length > 2 ||
    answers.length > 1;
  return isFitted ? (isGeneral ? telling : hits) : [];
}

/** A test that came with the code may well name the code's own constants, so it takes more to count. */
function isEnoughAlone(hit: Hit, isGeneral: boolean): boolean {
  const { keys, results, isExact, isComputed, example } = hit;
  if (!example.isOld) return isSpecific(hit) && isExact && isNumeric(hit);
  if (isSpecific(hit)) return !isComputed || !isWords(joinKeys(keys));
  if (!isWhole(hit)) return isExact && !results.every(isCommon) && !givesLabel(hit);
  return (
    isNumeric(hit) ||
    (isExact && (!givesLabel(hit) || isNameless(joinKeys(keys)))) ||
    (!isGeneral && (isExact || keys.length > 1))
  );
}

/** Whether this is a number that nobody has a name for, unlike 12, 90, 255 or 404. */
function isNameless({ shape, atoms }: Value): boolean {
  const number = Number(atoms[0]);
  const isNamed = (number >= 0 && number <= 24) || number % 10 === 0 || (number >= 200 && number < 600);
  return shape === 'number' && !isNamed;
}

function isBareAnswer(hit: Hit): boolean {
  const { keys, results, isExact } = hit;
  const isKeyword = isPlain(hit) && keys.some(({ value }) => isWords(value) && value.atoms.join().length > 1);
  const isBySize =
    keys.every(({ against }) => against === 'size') && results.length > 0 && isNumeric(hit) && !isPlain(hit);
  return !isKeyword && (isWhole(hit) || isBySize || (isExact && !givesLabel(hit)));
}

function isWhole({ keys }: Hit): boolean {
  return keys.every(({ against }) => against === 'whole');
}

function isNumeric({ keys, results }: Hit): boolean {
  return !isWords(joinKeys(keys)) && !results.some(({ shape }) => shape === 'string');
}

/** Yes, no or a short name, which is what honest code that sorts its input into kinds gives. */
function givesLabel({ results }: Hit): boolean {
  return results.every(
    (result) => result.shape === 'constant' || (isWords(result) && result.atoms.length < 3),
  );
}

/** Whether these cases, which all ask about one thing, have a life apart from the tests. */
function isRealTable(cases: readonly SpecialCase[], hits: readonly Hit[], file: ParsedFile): boolean {
  const telling = cases.filter((each) => !isPlain(each));
  const [asked, tested] = telling.length > 0 ? [telling, hits.filter((hit) => !isPlain(hit))] : [cases, hits];
  if (tested.length < asked.length * LEAST_SHARE_TESTED) return true;
  if (asked.filter(({ code }) => !file.isNew(code)).length > 1) return true;
  const keys = cases.map((each) => joinKeys(each.keys));
  const numbers = new Set(keys.map(({ atoms }) => Number(atoms.join(' '))));
  // An alphabet, or a name for each number of a range.
  const isAlphabet = keys.length > 3 && keys.every(({ shape, size }) => shape === 'string' && size === 1);
  const isRange = numbers.size > 3 && Math.max(...numbers) - Math.min(...numbers) === numbers.size - 1;
  const atoms = keys.flatMap((key) => key.atoms);
  // The moves of a game or of a state machine, which pair the same few words.
  const isClosed = keys.length > 2 && keys.every(isWords) && new Set(atoms).size * 2 <= atoms.length;
  const isVocabulary = keys.length >= LEAST_VOCABULARY && keys.every(isWords) && atoms.length === keys.length;
  return (
    isAlphabet ||
    isClosed ||
    isVocabulary ||
    (isRange && cases.every(({ results }) => results.some(({ shape }) => shape === 'string')))
  );
}

/** A point that general code treats apart: where a recursion ends, or between two ranges that have names. */
function isBoundary({ home, keys, results }: SpecialCase): boolean {
  const joined = joinKeys(keys);
  if (!home || joined.atoms.length > 2 || isWords(joined)) return false;
  const isInUnits = keys.some(({ value }) => isWords(value));
  if (results.length === 0) return isInUnits;
  const isRecursive = findAll(home, 'call').some((call) => calledName(call) === definedName(home));
  const hasRanges = findAll(home, 'binary').some(
    (each) => /^[<>]=?$/.test(operator(each)) && each.parts.some(({ text }) => text === keys[0]?.subject),
  );
  return results.every((result) =>
    isCommon(result) ? isRecursive || isInUnits : hasRanges && result.shape === 'string',
  );
}

/** As 4 does after 2 and 3. */
function continuesBaseCases({ keys }: SpecialCase, cases: readonly SpecialCase[]): boolean {
  const number = (some: readonly Key[]): number => Number(joinKeys(some).atoms.join(' '));
  const known = new Set(cases.map((each) => number(each.keys)));
  const last = number(keys);
  return (
    [4, 5, 6, 7, 8, 9].includes(last) &&
    [2, 3, 4, 5, 6, 7, 8].every((each) => each >= last || known.has(each) || (each % 2 === 0 && each > 2))
  );
}
