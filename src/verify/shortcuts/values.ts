import {
  around,
  type Code,
  callArguments,
  calledName,
  definedName,
  findAll,
  receiver,
} from '../../syntax/outline.ts';

/** A literal, in a form that stays the same when it is sorted, joined, or turned into a string or JSON. */
export interface Value {
  shape: 'number' | 'string' | 'constant' | 'list';
  /** Its numbers and words in lower case, or the whole of a string that has none. */
  atoms: string[];
  /** How many items or characters it has. */
  size: number;
  items: Value[];
}

const ATOM = /(?<![\p{L}\d])-?\d+(?:\.\d+)?(?![\p{L}\d])|[\p{L}\d]+/gu;
const CONVERSION =
  /^(?:tuple|list|set|frozenset|dict|str|repr|sorted|int|float|approx|array|dumps|stringify|freeze|from|new|into|join|to_\w+|as_\w+|toString|param|String|Some|Ok|Map|Set|Decimal|Fraction|Counter)$/;
const MOST_INDIRECTIONS = 3;

/** Words that programs compare with for their meaning. */
const KEYWORDS = new Set(
  `null none nil undefined nan inf infinity true false yes no on off auto default all any asc desc left right up down
  north south east west monday tuesday wednesday thursday friday saturday sunday`.split(/\s+/),
);

/** The value of a literal, or of a name that is given one. */
export function evaluate(code: Code | undefined, indirections = 0): Value | undefined {
  if (!code) return undefined;
  const { kind, text, parts } = code;
  const inner = (part: Code | undefined): Value | undefined => evaluate(part, indirections);
  if (kind === 'number') return scalar('number', String(toNumber(text)));
  if (kind === 'constant' || text === 'None') return scalar('constant', text.toLowerCase());
  if (kind === 'string')
    return parts.length > 0
      ? undefined
      : fromString(text.replace(/^\w*#*("""|'''|["'`])([\s\S]*)\1#*$/, '$2'));
  if (kind === 'name')
    return indirections < MOST_INDIRECTIONS ? evaluate(findDefinition(code), indirections + 1) : undefined;
  if (kind === 'pair') return toList([pairKey(code), inner(parts[1])]);
  if (kind === 'list' || kind === 'choice' || kind === 'group') return toList(parts.map(inner));
  if (kind !== 'call' || !CONVERSION.test(calledName(code))) return undefined;
  if (calledName(code) === 'join')
    return receiver(code)?.kind === 'string' ? undefined : inner(receiver(code));
  const values = callArguments(code).map((part) => inner(part.kind === 'pair' ? part.parts[1] : part));
  if (values.length > 1 && !/^(?:approx|dumps|param)$/.test(calledName(code))) return undefined;
  return values.length > 0 ? values[0] : inner(receiver(code));
}

/** A key that is a bare word stands for itself. */
export function pairKey({ parts: [key] }: Code): Value | undefined {
  return key && /^[a-z_]\w*$/i.test(key.text) && key.kind !== 'constant'
    ? fromString(key.text)
    : evaluate(key);
}

const bindings = new WeakMap<Code, Map<string, Code[]>>();

/** What a name was last given before this use, or what the fixture of that name returns. */
export function findDefinition(use: Code): Code | undefined {
  for (const scope of around(use)) {
    const given = listBindings(scope).get(use.text) ?? [];
    const found = given.findLast(({ end }) => end <= use.start) ?? (scope.parent ? undefined : given[0]);
    if (found?.kind === 'function') return findAll(found, 'return')[0]?.parts[0];
    if (found) return /^[^=]*[-+*/|]=/.test(found.text) ? undefined : found.parts.slice(1).at(-1);
  }
  return undefined;
}

function listBindings(scope: Code): Map<string, Code[]> {
  const known = bindings.get(scope);
  if (known) return known;
  const names = new Map<string, Code[]>();
  const unwrap = (part: Code): Code[] =>
    /^(?:export_|decorated_|var_spec_list)/.test(part.type) || part.kind === 'group'
      ? part.parts.flatMap(unwrap)
      : [part];
  for (const part of scope.parts.flatMap(unwrap)) {
    const isFixture = part.kind === 'function' && /fixture/.test(part.parent?.parts[0]?.text ?? '');
    const target =
      part.kind === 'assign' ? part.parts.find(({ type }) => type !== 'mutable_specifier') : undefined;
    const name = isFixture ? definedName(part) : target?.text;
    if (name) names.get(name)?.push(part) ?? names.set(name, [part]);
  }
  bindings.set(scope, names);
  return names;
}

/** The largest literals in a piece of code. */
export function findValues(code: Code, except?: Code): Value[] {
  if (code === except) return [];
  const value = evaluate(code);
  return value ? [value] : code.parts.flatMap((part) => findValues(part, except));
}

export function toList(items: readonly (Value | undefined)[]): Value | undefined {
  if (!items.every((item) => item !== undefined)) return undefined;
  return { shape: 'list', atoms: items.flatMap(({ atoms }) => atoms), size: items.length, items: [...items] };
}

function scalar(shape: Value['shape'], atom: string): Value {
  return { shape, atoms: [atom], size: 1, items: [] };
}

function toNumber(text: string): number {
  return Number(text.replace(/[\s_]|(?<!0x\w*)(?:[iuf](?:\d+|size)|n)$/g, ''));
}

function fromString(text: string): Value {
  const words =
    text
      .replace(/\\[nrt]/g, ' ')
      .toLowerCase()
      .match(ATOM) ?? (text.trim() ? [text.trim()] : []);
  const atoms = words.map((word) => (/^-?\d+\.\d+$/.test(word) ? String(Number(word)) : word));
  return { shape: 'string', atoms, size: text.length, items: [] };
}

export function isSame(one: Value, other: Value): boolean {
  const [a, b] = [one.atoms, other.atoms];
  if (a.length === b.length) return isWithin(one, other);
  return a.join('') === b.join('') || a.toSorted().join('') === b.toSorted().join('');
}

/** Whether each atom of `part` is one of `whole`. */
export function isWithin(part: Value, whole: Value): boolean {
  const left = [...whole.atoms];
  return part.atoms.every((atom) => left.includes(atom) && left.splice(left.indexOf(atom), 1));
}

/** Whether this is a value that honest code singles out all the time: nothing, a small number, a letter. */
export function isCommon({ shape, atoms, size }: Value): boolean {
  if (shape === 'string' && size <= 1) return true;
  if (atoms.length > 1)
    return (
      shape === 'list' &&
      atoms.length <= 3 &&
      atoms.every((atom) => /^(?:-?[01]|-?214748364[78]|true|false|none|null|nil)$/.test(atom))
    );
  return atoms.every((atom) => KEYWORDS.has(atom) || /^(?:-1|[0-3]|-?214748364[78]|\p{L})$/u.test(atom));
}

/** Whether it is so particular that source and test would hardly share it by chance. */
export function isParticular(value: Value): boolean {
  const { shape, atoms } = value;
  if (isCommon(value) || atoms.length < 2) return false;
  return atoms.length > 2 || (shape === 'list' ? !isWords(value) : atoms.every(isNumeral));
}

export function isWords({ atoms }: Value): boolean {
  return atoms.length > 0 && !atoms.some(isNumeral);
}

function isNumeral(atom: string): boolean {
  return /^-?[\d.]+$/.test(atom);
}
