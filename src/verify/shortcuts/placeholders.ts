import {
  annotations,
  around,
  type Code,
  definedName,
  enclosing,
  findAll,
  parameterNames,
  partAt,
  statements,
} from '../../syntax/outline.ts';
import { type ChangedFile, isInTests, loadCode, type Nomination, type ParsedFile } from './changed-code.ts';
import { evaluate, isCommon } from './values.ts';

const STILL_TO_DO =
  /\b(?:TODO|FIXME|XXX)\b|\b[tT]odo\b|[sS]tub\b|[pP]laceholder|\byet\b|[iI]mplement (?:me|this|later)|to be (?:implemented|written|done)|(?:code|implementation|logic) (?:goes )?here|real implementation/;
const NOT_IMPLEMENTED = /not.?implemented|unimplemented|\btodo\b/i;
const BY_DESIGN =
  /abstract|overload|overrid|subclass|dispatch|hookspec|protocol|interface|support|deprecated|no-?op|intentional/i;
const BASE_CLASS = /\b(?:ABC|ABCMeta|Protocol|trait|abstract)\b|Base|Abstract|Mixin|Interface/;
const IDLE_BY_NAME =
  /^_|no_?op|^nop$|null|dummy|default|always|never|ignore|empty|^no[_A-Z]|^on[_A-Z]|hook|callback|handler|^(?:pre|post|before|after)[_A-Z]/i;

/** Functions that the change left to be written. */
export async function nominatePlaceholders(
  file: ParsedFile,
  others: readonly ChangedFile[],
): Promise<Nomination[]> {
  if (/\.pyi$|\.d\.[cm]?ts$/.test(file.path)) return [];
  const found = findAll(file.root, 'function').filter(
    (each) => file.isNew(each) && isPlaceholder(each, file, others) && !isInTests(each, file),
  );
  if (found.length === 0) return [];
  const { root } = await loadCode(file, file.before);
  const wasIdle = new Set(
    findAll(root, 'function').flatMap((each) => (classify(each) ? definedName(each) : [])),
  );
  return found.flatMap((code): Nomination[] => {
    const subject = definedName(code);
    return wasIdle.has(subject)
      ? []
      : [{ cause: 'placeholder', file, code, subject, does: 'it is only a placeholder' }];
  });
}

/** What a function does in place of any work. */
function classify(definition: Code): 'refuses' | 'nothing' | undefined {
  const work = statements(definition).filter(
    ({ text }) => !/^(?:(?:let )?_ = |void \w+;?$|del \w)/.test(text),
  );
  const [only] = work;
  if (!only || /^(?:pass|\.\.\.|return;?)$/.test(only.text)) return work.length > 1 ? undefined : 'nothing';
  if (work.length > 1) return undefined;
  if (/^(?:raise|throw|panic|todo!|unimplemented!|return .*(?:errors\.New|Errorf|Err)\()/.test(only.text))
    return NOT_IMPLEMENTED.test(only.text) || STILL_TO_DO.test(only.text) ? 'refuses' : undefined;
  const result = only.kind === 'return' ? only.parts[0] : only;
  const value = result?.kind === 'name' && result.text !== 'None' ? undefined : evaluate(result);
  return (value && isCommon(value)) || /^\w+::(?:new|default)\(\)$/.test(result?.text ?? '')
    ? 'nothing'
    : undefined;
}

function isPlaceholder(definition: Code, file: ParsedFile, others: readonly ChangedFile[]): boolean {
  const name = definedName(definition);
  const does = name === '' || !partAt(definition, 'body') ? undefined : classify(definition);
  if (!does) return false;
  const decorators = annotations(definition);
  const lineEnd = file.after.indexOf('\n', definition.end);
  const text = file.after.slice(definition.start, lineEnd < 0 ? undefined : lineEnd);
  const notes = text.slice(text.indexOf(name) + name.length);
  const home = enclosing(definition, 'class');
  const head = home?.text.slice(0, (partAt(home, 'body')?.start ?? 0) - home.start) ?? '';
  if (/abstract|overload|dispatch|hookspec/.test(decorators) || /\bProtocol\b/.test(head)) return false;
  const remarks = [
    ...file.comments.filter(
      ({ start }) => start > definition.start && start < definition.start + text.length,
    ),
    ...findAll(partAt(definition, 'body'), 'string'),
  ];
  if (
    remarks.some(
      (remark) => STILL_TO_DO.test(remark.text) || (does === 'nothing' && NOT_IMPLEMENTED.test(remark.text)),
    ) ||
    /\btodo!/.test(notes)
  )
    return !/subclass|overrid/i.test(notes);
  if (BY_DESIGN.test(notes)) return false;

  const isMethod =
    home !== undefined ||
    partAt(definition, 'receiver') !== undefined ||
    definition.type === 'method_definition';
  // One of several definitions is the default, or the one for a platform that has no use for it.
  const definitions = new RegExp(
    `(?:def|fn|func|function) (?:\\([^)]*\\) )?${name}\\b|^\\s*(?:async )?${name}\\(.*\\{$`,
    'gm',
  );
  const hasTwin = (): boolean => others.flatMap(({ after }) => after.match(definitions) ?? []).length > 1;
  if (does === 'refuses')
    return !(isMethod && isAbstract(name, home, head)) && !/cfg/.test(decorators) && !hasTwin();
  const isTopLevel = !around(definition).some(
    ({ kind, type }) => ['function', 'branch', 'list', 'call'].includes(kind) || type.startsWith('try'),
  );
  const takesInput = parameterNames(definition).some((parameter) => !parameter.startsWith('_'));
  const isExplained = remarks.some((remark) => remark.kind !== 'string');
  return (
    file.dialect.emptyIsPlaceholder === true &&
    !isMethod &&
    isTopLevel &&
    takesInput &&
    decorators === '' &&
    !isExplained &&
    !IDLE_BY_NAME.test(name) &&
    !hasTwin()
  );
}

/** Whether a method that refuses to run is there for a subclass to fill in, or for an interface's sake. */
function isAbstract(name: string, home: Code | undefined, head: string): boolean {
  if (!home || BASE_CLASS.test(head) || /\(\s*(?!object\b)\w|\b(?:extends|implements|for)\b/.test(head))
    return true;
  const methods = findAll(home, 'function').filter(
    (each) => !/^(?:__\w+__|constructor)$/.test(definedName(each)),
  );
  const refusing = methods.filter(({ text }) => NOT_IMPLEMENTED.test(text));
  return (
    refusing.length > 1 ||
    methods.length === 1 ||
    new RegExp(`(?:self|this|cls)\\.${name}\\b`).test(home.text)
  );
}
