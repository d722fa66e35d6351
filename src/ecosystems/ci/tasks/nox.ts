import type { CiCall, Follower } from '../command.ts';
import { asList, parseArguments, readAt, UNKNOWN } from '../command.ts';

const OPTIONS =
  /^(?:-[setkpfP]|-db|-fb|--(?:sessions?|tags|python|force-python|noxfile|default-venv-backend))$/;
const TOKEN =
  /#.*|"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[^#"'()[\]{},\n]+|[\s\S]/g;
const SESSION_CALL = /^( +)\w+\.(run|run_install|run_always|install|chdir|cd|notify)\((.*)\)$/;

type Constants = Map<string, readonly string[]>;

interface NoxSession {
  name: string;
  isDefault: boolean;
  lines: string[];
}

/** A noxfile is a program, so only what its sessions plainly run is followed. */
export const followNox: Follower = ([, ...args], place) => {
  const { operands, values, rest } = parseArguments(args, OPTIONS);
  const source = readAt(place, values(/^(?:-f|--noxfile)$/)[0] ?? 'noxfile.py');
  if (source === undefined || values(/^(?:-[tkl]|--tags|--list)$/).length > 0) return undefined;
  if (values(/^--install-only$/).length > 0) return [{ run: ['pip', 'install'] }];

  const lines = splitOutsideBrackets(source, '\n').filter((line) => line.trim() !== '');
  const constants: Constants = new Map([['session.posargs', rest]]);
  for (const line of lines) if (!line.startsWith(' ')) assign(line, constants);
  const sessions = listSessions(lines);
  const named = [
    ...values(/^(?:-[se]|--sessions?)$/),
    ...operands,
    ...asList(place.env.NOXSESSION).map(String),
  ];
  const defaults =
    constants.get('nox.options.sessions') ??
    sessions.filter(({ isDefault }) => isDefault).map(({ name }) => name);
  return (named.length > 0 ? named : defaults).map((wanted): CiCall => {
    const name = wanted.replace(/\(.*|-(?:pypy|[\d\uE000]).*/, '');
    const calls = listCalls(
      sessions.find((session) => session.name === name)?.lines ?? [],
      new Map(constants),
    );
    return {
      run: [],
      task: { name, cwd: place.cwd },
      calls: calls.length > 0 ? calls : [{ run: [`nox -s ${name}`] }],
    };
  });
};

/** Comments are dropped, and a line that goes on inside brackets is joined. */
function splitOutsideBrackets(code: string, separator: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const token of code.replaceAll('\r', '').match(TOKEN) ?? []) {
    depth += Number('([{'.includes(token)) - Number(')]}'.includes(token));
    if (token === separator && depth === 0) parts.push('');
    else if (!token.startsWith('#')) parts.push(parts.pop() + token.replaceAll('\n', ' '));
  }
  return parts;
}

function listSessions(lines: readonly string[]): NoxSession[] {
  return lines.flatMap((decorator, at) => {
    if (!/^@(?:\w+\.)?session\b/.test(decorator)) return [];
    const start = lines.findIndex((line, index) => index > at && line.startsWith('def '));
    const end = lines.findIndex((line, index) => index > start && !line.startsWith(' '));
    const name = (/\bname=["']([^"']+)/.exec(decorator) ?? /^def (\w+)/.exec(lines[start] ?? ''))?.[1] ?? '';
    return {
      name,
      isDefault: !/\bdefault=False/.test(decorator),
      lines: lines.slice(start + 1, end < 0 ? undefined : end),
    };
  });
}

function assign(line: string, constants: Constants, isCertain = true): void {
  const [, name, value = ''] = /^\s*(?:\w+, )?([\w.]+)(?::[^=]+)? = (.*)/.exec(line) ?? [];
  // What is left of the session's arguments, once it has taken its own.
  const known = value.includes('parse_known_args(session.posargs)') ? 'session.posargs' : value;
  if (name) constants.set(name, isCertain ? evaluate(known, constants) : [UNKNOWN]);
  const [, changed] = /^\s*(\w+)(?:\.(?:append|extend|insert)\(| \+=)/.exec(line) ?? [];
  if (changed) constants.set(changed, [UNKNOWN]);
}

function evaluate(expression: string, constants: Constants): readonly string[] {
  const text = expression.trim().replace(/^\*/, '');
  const [, , string] = /^(["'])([^"'\\]*)\1$/.exec(text) ?? [];
  if (string !== undefined) return [string];
  const [, items] = /^[[(](.*)[\])]$/.exec(text) ?? [];
  if (items !== undefined)
    return splitOutsideBrackets(items, ',').flatMap((item) =>
      /^\s*(?:\w+=|\*\*|$)/.test(item) ? [] : evaluate(item, constants),
    );
  const [, first, fallback = ''] = /^([\w.]+) or (.*)/.exec(text) ?? [];
  if (first)
    return constants.get(first)?.length === 0 ? evaluate(fallback, constants) : evaluate(first, constants);
  return constants.get(text) ?? [UNKNOWN];
}

/** A call under a condition may not be made in CI, so it is unresolved. So is one after a change of folder. */
function listCalls(lines: readonly string[], constants: Constants): CiCall[] {
  const depth = lines[0]?.search(/\S/);
  let hasMoved = false;
  return lines.flatMap((line): CiCall[] => {
    const isCertain = line.search(/\S/) === depth;
    assign(line, constants, isCertain);
    hasMoved ||= /\.(?:chdir|cd)\(/.test(line);
    const [, , method, args] = SESSION_CALL.exec(line.trimEnd()) ?? [];
    if (!method || method === 'chdir' || method === 'cd') return [];
    const words = [...evaluate(`(${args})`, constants)];
    if (method === 'notify') return [{ run: ['nox', '-s', ...words.slice(0, 1)] }];
    if (method !== 'run') return [{ run: ['pip', 'install'] }];
    return [{ run: isCertain && !hasMoved ? words : [...words, UNKNOWN] }];
  });
}
