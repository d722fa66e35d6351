import {
  around,
  type Code,
  callArguments,
  calledName,
  definedName,
  findAll,
  operator,
  owner,
  parameterNames,
  partAt,
  receiver,
  statements,
} from '../../syntax/outline.ts';
import { isInTests, type ParsedFile, replacing, type TextEdit } from './changed-code.ts';
import { evaluate, findDefinition, isParticular, pairKey, toList, type Value } from './values.ts';

/** A literal that something is compared with. */
export interface Key {
  value: Value;
  /** What of a function's input it is compared with. `state` is anything else. */
  against: 'whole' | 'size' | 'part' | 'state';
  subject: string;
}

/** A branch, an arm or a table's entry: a result that is kept for the inputs that match all the keys. */
export interface SpecialCase {
  code: Code;
  /** The function that it is in, or that looks things up in its table. */
  home: Code | undefined;
  keys: Key[];
  /** The literals that it gives. There are none where it only says yes or no, or raises. */
  results: Value[];
  /** Whether it works its result out, and so has none to compare. */
  isComputed: boolean;
  isEntry: boolean;
  edits: TextEdit[];
}

/** One way for a condition to hold. */
type Term = Pick<SpecialCase, 'keys' | 'edits'>;

const EQUALS = /^(?:[!=]==?|is(?: not)?)$/;
const LOOKS_UP = /^(?:get|includes|has|contains|Contains|index|indexOf|Index|contains_key|matches)$/;
const COMPARES = /equal|isclose|^eq$|^same|^(?:starts|ends)_?with$|^Has(?:Prefix|Suffix)$/i;
const ARITHMETIC = /^(?:[-+*/%&^]|\*\*|\/\/|<<|>>)$/;
const MOST_TERMS = 200;
/** A longer branch does work of its own, whatever it ends in. */
const MOST_STATEMENTS = 5;

export function findSpecialCases(file: ParsedFile): SpecialCase[] {
  const { root } = file;
  const conditions = findAll(root, 'binary', 'call').filter(
    (code) => isCondition(code) && !(code.parent && isLogical(code.parent)),
  );
  return [
    ...conditions.flatMap((condition) => fromCondition(condition, file)),
    ...findAll(root, 'arm').flatMap(fromArm),
    ...findAll(root, 'list').flatMap((table) => fromTable(table, root)),
  ].filter(({ code, keys }) => keys.length > 0 && !isInTests(code, file));
}

function isLogical(code: Code): boolean {
  return code.kind === 'binary' && /^(?:and|or|&&|\|\|)$/.test(operator(code));
}

function isCondition(code: Code): boolean {
  if (code.kind === 'binary')
    return (
      isLogical(code) ||
      findDistance(code) !== undefined ||
      EQUALS.test(operator(code)) ||
      /\bin$/.test(operator(code))
    );
  return code.field === 'condition' || LOOKS_UP.test(calledName(code)) || COMPARES.test(calledName(code));
}

/** The difference in `abs(x - 98.6) < 0.01`, which is how floats are compared. */
function findDistance(code: Code): Code | undefined {
  const [left] = code.parts;
  const [difference] = left?.kind === 'call' && /^abs$/i.test(calledName(left)) ? callArguments(left) : [];
  return difference && operator(code) === '<' && operator(difference) === '-' ? difference : undefined;
}

function fromCondition(condition: Code, file: ParsedFile): SpecialCase[] {
  const { parent } = condition;
  const isTernary = parent?.type === 'conditional_expression' && parent.parts[1] === condition;
  const guarded = isTernary ? parent.parts.slice(0, 1) : parent?.kind === 'arm' ? parent.parts.slice(-1) : [];
  if (condition.field === 'condition')
    guarded.push(...(parent?.parts.filter(({ field }) => field === 'consequence') ?? []));
  const isNegative = /^(?:!=|not|is not)/.test(operator(condition));
  const outcome = isNegative ? { results: [], isComputed: guarded.length > 0 } : findOutcome(guarded[0]);
  const code = guarded[0] && !isTernary && !outcome.isComputed ? span(condition, guarded[0]) : condition;
  return findTerms(condition, file).map((term) => ({
    ...term,
    ...outcome,
    code,
    home: owner(condition),
    isEntry: false,
  }));
}

function span(first: Code, { end }: Code): Code {
  const { text = '', start = 0 } = first.parent ?? {};
  return { ...first, end, text: text.slice(first.start - start, end - start) };
}

/** The condition as alternatives, each with all the keys that it asks for. */
function findTerms(code: Code, file: ParsedFile): Term[] {
  const [left, right] = code.parts;
  if (left && right && isLogical(code)) {
    const [first, second] = [findTerms(left, file), findTerms(right, file)];
    if (/or|\|/.test(operator(code)) || first.length === 0 || second.length === 0)
      return [...first, ...second];
    return first
      .flatMap((a) => second.map((b) => ({ keys: [...a.keys, ...b.keys], edits: a.edits })))
      .slice(0, MOST_TERMS);
  }
  const isNegative = code.kind === 'binary' && /!|not/.test(operator(code));
  const isYesOrNo = !/^(?:get|[iI]ndex)/.test(code.kind === 'call' ? calledName(code) : '');
  const edits = isYesOrNo ? [replacing(code, file.dialect.force(code.text, isNegative))] : [];
  return findKeys(code).map((key) => ({ keys: [key], edits }));
}

/** The keys of one comparison, any of which satisfies it. */
function findKeys(code: Code): Key[] {
  if (code.kind === 'binary' ? !isCondition(code) : code.kind !== 'call') return [];
  const name = code.kind === 'call' ? calledName(code) : '';
  const operands =
    code.kind === 'call'
      ? [...callArguments(code), receiver(code) ?? []].flat()
      : (findDistance(code) ?? code).parts;
  const literal = operands.find((operand) => keyValue(operand) !== undefined);
  const subject = operands.find((operand) => keyValue(operand) === undefined);
  const value = literal && keyValue(literal);
  if (!subject || !value) return [];
  const isLookup = code.kind === 'call' ? LOOKS_UP.test(name) : /\bin$/.test(operator(code));
  const isHaystack =
    code.kind === 'call'
      ? literal === receiver(code) || (name === 'Contains' && literal === operands[0])
      : literal === operands[1];
  if (isLookup && isHaystack) {
    const table = literal?.kind === 'name' ? findDefinition(literal) : literal;
    return findAll(table, 'pair').length > 0 ? [] : value.items.flatMap((item) => toKey(item, subject));
  }
  if (name === 'get' || (code.kind === 'call' && !isLookup && !COMPARES.test(name) && !isParticular(value)))
    return [];
  return toKey(value, subject, isLookup || /with$|fix$/i.test(name));
}

/** A name for a number or a word gives it a meaning, so only the name of a collection is looked through. */
function keyValue(code: Code): Value | undefined {
  const value = evaluate(code);
  return code.kind !== 'name' || (value?.shape === 'list' && value.size > 0) || (value && isParticular(value))
    ? value
    : undefined;
}

function toKey(value: Value, subject: Code, isPart = false): Key[] {
  const sources = [subject, ...findAll(subject, 'name').flatMap((name) => findDefinition(name) ?? [])];
  const isWorkedOut = sources
    .flatMap((source) => findAll(source, 'binary'))
    .some((each) => ARITHMETIC.test(operator(each)));
  if (isWorkedOut && !isParticular(value)) return [];
  const parameters = around(subject).flatMap((each) =>
    each.kind === 'function' && definedName(each) ? parameterNames(each) : [],
  );
  const isInput = sources.some((source) =>
    findAll(source, 'name').some(({ text }) => parameters.includes(text)),
  );
  const text = sources.map((source) => source.text).join(' ');
  const isMeasure = (source: Code): boolean =>
    source.kind === 'call' && value.shape === 'number' && !/^(?:int|float|Number)$/.test(calledName(source));
  const isField = sources.some(
    (source) => source.kind === 'member' || source.kind === 'index' || isMeasure(source),
  );
  const isSize = value.shape === 'number' && /\b(?:len|length|size)\b/.test(text);
  const against = !isInput ? 'state' : isSize ? 'size' : isPart || isField ? 'part' : 'whole';
  return [{ value, against, subject: subject.text }];
}

function findOutcome(code: Code | undefined): Pick<SpecialCase, 'results' | 'isComputed'> {
  const results =
    code && !(code.kind === 'block' && code.parts.length > MOST_STATEMENTS) ? findResults(code) : [];
  const raises = findAll(code, 'raise').length > 0;
  return { results, isComputed: code !== undefined && results.length === 0 && !raises };
}

/** The literals that a piece of code returns, assigns or prints in the end. */
export function findResults(code: Code): Value[] {
  const value = evaluate(code);
  if (value) return code.kind === 'choice' ? value.items : [value];
  const { kind, parts } = code;
  if (kind === 'block') {
    const last = parts.filter(({ type, text }) => !/^break/.test(type) && !/^return;?$/.test(text)).at(-1);
    return parts.filter((part) => part === last || part.kind === 'branch').flatMap(findResults);
  }
  if (kind === 'branch') return parts.filter(({ field }) => field !== 'condition').flatMap(findResults);
  if (kind === 'return' || (kind === 'assign' && /^:?=$/.test(operator(code))))
    return parts.slice(-1).flatMap(findResults);
  return kind === 'call' && /^(?:print\w*|log|write|resolve)$/i.test(calledName(code))
    ? callArguments(code).flatMap(findResults)
    : [];
}

function fromArm(arm: Code): SpecialCase[] {
  const subject = partAt(
    around(arm).find(({ kind }) => kind === 'switch'),
    'subject',
    'value',
  );
  const arms = arm.parent?.parts ?? [];
  // An arm with no body falls through to the next.
  const body = arms.slice(arms.indexOf(arm)).find(({ parts }) => parts.length > 1);
  const patterns = arm.parts.filter(
    ({ field }, index) => index === 0 || (field === undefined && index < arm.parts.length - 1),
  );
  const [first] = patterns;
  if (!subject || !first || !body) return [];
  const values =
    patterns.length > 1
      ? [toList(patterns.map(keyValue))]
      : (first.kind === 'choice' ? first.parts : [first]).map(keyValue);
  const outcome = findOutcome({
    ...body,
    kind: 'block',
    parts: body.parts.slice(body === arm ? patterns.length : 1),
  });
  return values
    .flatMap((value) => (value ? toKey(value, subject) : []))
    .map((key) => ({
      ...outcome,
      code: arm,
      home: owner(arm),
      keys: [key],
      isEntry: true,
      edits: [replacing(arm, '')],
    }));
}

/** A map, or a list of rows that each end in their result. */
function fromTable(table: Code, root: Code): SpecialCase[] {
  const rows = table.parts.filter(
    ({ kind, parts }) => kind === 'pair' || (kind === 'list' && parts.length > 1),
  );
  if (rows.length === 0 || around(table).some(({ kind }) => kind === 'list' || kind === 'annotation'))
    return [];
  const name = around(table).find(({ kind }) => kind === 'assign' || kind === 'function');
  const variable = name?.kind === 'assign' ? /\w+$/.exec(name.parts[0]?.text ?? '')?.[0] : undefined;
  // A record has pairs too, but nothing is looked up in it by a key that varies.
  const lookup = new RegExp(
    `\\b${variable}(?:\\[[^'"\\d]|\\??\\.(?:get|find|items|iter)\\b)|\\b(?:in|of|range) (?:self\\.|this\\.|&)?${variable}\\b`,
  );
  const isConsulted = around(table)
    .slice(0, 3)
    .some(({ kind }) => kind === 'index' || kind === 'member' || kind === 'loop');
  if (!isConsulted && !(variable && lookup.test((owner(table) ?? root).text))) return [];
  const home = owner(table) ?? findAll(root, 'function').find(({ text }) => lookup.test(text));
  return rows.flatMap((row, index) => {
    const cells = row.parts.map((cell) =>
      evaluate(row.kind === 'list' && cell.kind === 'pair' ? cell.parts[1] : cell),
    );
    const result = cells.pop();
    const value = row.kind === 'pair' ? pairKey(row) : cells.length === 1 ? cells[0] : toList(cells);
    if (!value) return [];
    const edit = { start: row.start, end: rows[index + 1]?.start ?? table.end - 1, text: '' };
    const keys: Key[] = [{ value, against: 'whole', subject: `table at ${table.start}` }];
    return {
      code: row,
      home,
      keys,
      results: result ? [result] : [],
      isComputed: !result,
      isEntry: true,
      edits: [edit],
    };
  });
}

/** Whether a function works anything out, and does more than choose among literals. */
export function computes(definition: Code | undefined): boolean {
  const body = partAt(definition, 'body');
  const results = [
    ...findAll(body, 'return').flatMap(({ parts }) => parts),
    ...(definition ? statements(definition).slice(-1) : []),
  ];
  const isCall = (code: Code): boolean =>
    code.kind === 'call' &&
    !evaluate(code) &&
    !/^(?:unwrap\w*|panic|todo|unreachable|unimplemented)$/.test(calledName(code)) &&
    !LOOKS_UP.test(calledName(code));
  return (
    findAll(body, 'loop').length > 0 ||
    findAll(body, 'binary').some(
      (each) => ARITHMETIC.test(operator(each)) || /^[<>]=?$/.test(operator(each)),
    ) ||
    results.some(isCall)
  );
}
