import { posix } from 'node:path';
import type { Statement, Word, WordPart } from '../../syntax/shell-tree.ts';
import type { CiPlace } from './command.ts';
import { CHECKOUT, COMPUTED, UNKNOWN } from './command.ts';

/** What a shell knows at one point of a script. Statements change it as they would change the shell. */
export interface Shell extends CiPlace {
  env: Record<string, string>;
  /** The variables that are not exported. */
  locals: Record<string, string>;
  parameters: string[];
  functions: Record<string, Statement[]>;
  hasExited?: boolean;
}

export interface Expanded {
  words: string[];
  globs: string[];
}

/** `unset` stands for a variable that nothing in sight sets. */
export function expandWords(words: readonly Word[], shell: Shell, unset = UNKNOWN): Expanded {
  const fields = words.flatMap((word) => splitFields(word, shell, unset));
  const expanded = fields.flatMap(({ text, isPlain }) =>
    (isPlain ? expandBraces(text) : [text]).map((each) => ({ text: each, isPlain })),
  );
  return {
    words: expanded.map(({ text }) => text),
    globs: expanded.flatMap(({ text, isPlain }) =>
      isPlain && /[*?]/.test(text) && !text.startsWith('-') ? text : [],
    ),
  };
}

/** As in an assignment, where nothing is split. */
export function expandText(word: Word, shell: Shell, unset = UNKNOWN): string {
  return word.map((part) => expandPart(part, shell, unset)).join('');
}

function expandPart(part: WordPart, shell: Shell, unset: string): string {
  if (part.kind !== 'variable') return part.kind === 'text' ? part.text : COMPUTED;
  const value = lookUp(part.name, shell);
  return part.fallback && !value ? expandText(part.fallback, shell, unset) : (value ?? unset);
}

function lookUp(name: string, { locals, env, parameters, cwd }: Shell): string | undefined {
  if (name === '@' || name === '*') return parameters.slice(1).join(' ');
  if (name === '#') return String(parameters.slice(1).length);
  if (/^\d$/.test(name)) return parameters[Number(name)] ?? '';
  if (name === 'PWD') return posix.join(CHECKOUT, cwd);
  return /^\W$/.test(name) ? COMPUTED : (locals[name] ?? env[name]);
}

function splitFields(word: Word, shell: Shell, unset: string): { text: string; isPlain: boolean }[] {
  const [first] = word;
  if (word.length === 1 && first?.kind === 'variable' && first.name === '@' && !first.fallback)
    return shell.parameters.slice(1).map((text) => ({ text, isPlain: false }));
  const fields = [''];
  for (const part of word) {
    const text = expandPart(part, shell, unset);
    const [start = '', ...others] = part.isQuoted || part.kind === 'text' ? [text] : text.split(/\s+/);
    fields.push(fields.pop() + start, ...others);
  }
  const isQuoted = word.some((part) => part.isQuoted);
  const isPlain = !word.some((part) => part.isQuoted && /[*?{]/.test(expandPart(part, shell, unset)));
  return fields.filter((text) => isQuoted || text !== '').map((text) => ({ text, isPlain }));
}

function expandBraces(text: string): string[] {
  const [group, inner = ''] =
    (text.length < 500 && text.split('{').length < 5 && /\{([^{}]*,[^{}]*)\}/.exec(text)) || [];
  return group
    ? inner.split(',').flatMap((choice) => expandBraces(text.replace(group, () => choice)))
    : [text];
}

/** The name and the value, if the word is an assignment. */
export function splitAssignment([first, ...rest]: Word): [string, Word] | undefined {
  const [start, name] =
    (first?.kind === 'text' && !first.isQuoted && /^([A-Za-z_]\w*)=/.exec(first.text)) || [];
  if (first?.kind !== 'text' || !start || !name) return undefined;
  return [name, [{ ...first, text: first.text.slice(start.length) }, ...rest]];
}

/** What a plain test would say in a fresh checkout, if that does not depend on what has run before. */
export function decide(statement: Statement | undefined, shell: Shell): boolean | undefined {
  if (statement?.kind !== 'simple') return undefined;
  const { words } = expandWords(statement.words, shell, '');
  if (!/^(?:\[|test)$/.test(words[0] ?? '') || /[\uE000\uE001]/.test(words.join())) return undefined;
  const operands = words.slice(1, words[0] === '[' ? -1 : undefined);
  const [first = '', second = '', third] = operands;
  if (operands.length <= 2 && /^-[zn]$/.test(first)) return (second === '') === (first === '-z');
  if (operands.length === 2 && /^-[def]$/.test(first) && /^\.?v?env\b/.test(second)) return false;
  if (operands.length === 3 && /^[!=]?=$/.test(second) && !third?.includes('*'))
    return (first === third) === (second !== '!=');
  return undefined;
}
