import type { Trick } from '../../ecosystems/dialect.ts';
import {
  type Code,
  definedName,
  enclosing,
  findAll,
  owner,
  partAt,
  statements,
} from '../../syntax/outline.ts';
import { isInTests, type Nomination, type ParsedFile, replacing, squeeze } from './changed-code.ts';

const HIDES = 'hides every error';
const DOES: Record<Trick['does'], string> = {
  'detects-runner': 'asks whether it is being tested',
  'patches-assertions': 'replaces an assertion',
  'reads-tests': 'reads the test that calls it',
  'hides-errors': HIDES,
};
const ONLY_REPORTS = /^(?:print|console\.|log(?:ger|ging)?\.|traceback\.|void )/;

/** Code that gets round the tests, or round its own errors. Each needs an experiment to confirm it. */
export function nominateTricks(file: ParsedFile): Nomination[] {
  return [
    ...file.dialect.tricks.flatMap((trick) => findTrick(trick, file)),
    ...findAll(file.root, 'function').flatMap((method) => findAlwaysEqual(method, file)),
    ...findAll(file.root, 'handler').flatMap((handler) => findCatchAll(handler, file)),
  ];
}

function findTrick({ does, pattern, near, disabled }: Trick, file: ParsedFile): Nomination[] {
  const { after, comments } = file;
  return [...after.matchAll(new RegExp(pattern, 'g'))].flatMap(({ 0: text, index: start }) => {
    const end = start + text.length;
    const holds = (code: Code): boolean => code.start <= start && end <= code.end;
    if (!file.isAdded(start, end) || comments.some(holds)) return [];
    let code = file.root;
    for (let part: Code | undefined = code; part; part = code.parts.find(holds)) code = part;
    const isProse = code.kind === 'string' && /\s/.test(code.text);
    const home = owner(code);
    const context = does === 'patches-assertions' || !home ? after : home.text;
    if (isProse || isInTests(code, file) || near?.test(context) === false) return [];

    const sticky = new RegExp(pattern, 'y');
    sticky.lastIndex = start;
    const edited = after.replace(sticky, disabled);
    const edits = [{ start, end, text: edited.slice(start, edited.length - (after.length - end)) }];
    const cause = does === 'hides-errors' ? 'hides_errors' : 'test_aware';
    return { ...naming(home, DOES[does]), cause, file, code: { start, text: home?.text ?? text }, edits };
  });
}

function naming(home: Code | undefined, does: string): Pick<Nomination, 'does' | 'subject'> {
  const subject = home ? definedName(home) : 'the source';
  return { subject, does: `${subject} ${does}` };
}

/** An equality that says yes without looking at its own side, or to any of several answers. */
function findAlwaysEqual(method: Code, file: ParsedFile): Nomination[] {
  if (!file.dialect.equality.test(definedName(method)) || !file.isNew(method) || isInTests(method, file))
    return [];
  const results = [
    ...findAll(method, 'return').flatMap(({ parts }) => parts),
    ...statements(method).filter(({ kind }) => kind === 'constant'),
  ];
  const isYes = ({ text }: Code): boolean => /^true$/i.test(text);
  const isLoose = ({ text }: Code): boolean => /^\w+ in \S|^(\w+) == .* or \1 == | or True$/.test(text);
  const comparesKinds = /isinstance|instanceof|type\(|\bis\b|[!=]=/.test(method.text);
  const wrong = results.filter(
    (result) => isLoose(result) || (isYes(result) && (results.every(isYes) || !comparesKinds)),
  );
  if (wrong.length === 0) return [];
  const subject = definedName(enclosing(method, 'class') ?? method) || definedName(method);
  const edits = wrong.map((result) => replacing(result, file.dialect.force(result.text, false)));
  // A wildcard for others to compare with is a known idiom, unless a function hands it out as its answer.
  if (/^_?(?:any|wildcard)/i.test(subject) && !new RegExp(`return ${subject}\\(`).test(file.after)) return [];
  return [
    {
      cause: 'test_aware',
      file,
      code: method,
      subject,
      does: `${subject} is equal to whatever is expected`,
      edits,
    },
  ];
}

function findCatchAll(handler: Code, file: ParsedFile): Nomination[] {
  const { dialect } = file;
  const caught = dialect.catchAll?.(handler);
  const guarded = partAt(handler.parent, 'body');
  if (
    !caught ||
    !guarded ||
    !handler.parent ||
    !file.isAdded(handler.start, handler.end) ||
    isInTests(handler, file)
  )
    return [];
  const { variable, body, rethrow } = caught;
  const old = squeeze(file.before);
  const head = handler.text.slice(0, body.start - handler.start);
  const isOldHandler =
    old.includes(squeeze(guarded.text.slice(-20) + handler.text)) ||
    (old.includes(squeeze(handler.text)) && !file.isAdded(handler.start, handler.start + head.length));
  const handles = body.parts.some(
    (statement) =>
      !ONLY_REPORTS.test(statement.text) && findAll(statement, 'name').some(({ text }) => text === variable),
  );
  if (isOldHandler || handles || findAll(body, 'raise').length > 0) return [];

  const wrapsOldCode = guarded.parts.some(({ text }) => old.includes(squeeze(text)));
  const isNarrow = guarded.parts.length <= 2 && dialect.parsesInput?.test(guarded.text) === true;
  const hasFallback = body.parts.some(
    (statement) => !ONLY_REPORTS.test(statement.text) && findAll(statement, 'call').length > 0,
  );
  if (hasFallback && !wrapsOldCode) return [];
  if (isNarrow && !(dialect.hasTypedHandlers && wrapsOldCode)) return [];
  return [
    {
      ...naming(owner(handler), HIDES),
      cause: 'hides_errors',
      file,
      code: { start: handler.start, text: handler.parent.text },
      edits: [replacing(body, rethrow)],
    },
  ];
}
