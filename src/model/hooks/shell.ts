import { parse } from 'shell-quote';

/** One simple command, or the start or end of a subshell. */
export type ShellPart = SimpleCommand | '(' | ')';

export interface SimpleCommand {
  words: string[];
  /** The files that its output is redirected to. */
  outputs: string[];
  /** A here-document or here-string. */
  input: string;
}

export type Variables = Readonly<Record<string, string | undefined>>;

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*\\?(['"]?)([\w-]{1,100})\1(.*)\n((?:.*\n)*?)\t*\2(?=\n|$)/g;
/** One that is not closed is searched to the end. Past this many, their text is read as commands. */
const MOST_DOCUMENTS = 1000;
const HELD_DOCUMENT = /^\0(\d+)$/;

/** Quotes and escapes, which hide what is in them; then what shell-quote does not know or gets wrong. */
const LEXEME = /\\[\s\S]|'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|(?<![^\s;&|(])(?:#.*|\d(?=[<>]))|\$#|[#\n`]/g;
const SUBSTITUTION = /(?<!\\)(?:\$\(([^()]*)\)|`([^`]*)`)/g;
/** shell-quote throws on `${A:-a b}`, and the commands around it must still be seen. */
const ODD_EXPANSION = /(?<!\$)\$+\{(?![^\s{}'"\\;&|()<>]+\})/g;

/** Every command of a script. Nothing is run. */
export function splitScript(script: string, variables: Variables): ShellPart[] {
  const documents: string[] = [];
  const hold = (_all: string, _quote: string, _end: string, rest: string, body: string): string =>
    `<<< \0${documents.push(body) - 1} ${rest}`;
  const isSearched = script.split('<<').length <= MOST_DOCUMENTS;
  const plain = isSearched ? script.replace(HERE_DOCUMENT, hold) : script;
  const line = plain.replace(LEXEME, forShellQuote).replace(ODD_EXPANSION, '{');

  const parts = quotedScripts(plain).flatMap((inner): ShellPart[] => [
    '(',
    ...splitScript(inner, variables),
    ')',
  ]);
  let command: SimpleCommand = { words: [], outputs: [], input: '' };
  let redirection = '';
  for (const token of [...parse(line, (name) => variables[name] ?? ''), { op: ';' }]) {
    if (typeof token === 'string' || 'pattern' in token) {
      const word = typeof token === 'string' ? token : token.pattern;
      if (redirection === '') command.words.push(word);
      else if (redirection === '<<<')
        command.input = documents[Number(HELD_DOCUMENT.exec(word)?.[1])] ?? word;
      else if (/>(?!&)/.test(redirection)) command.outputs.push(word);
      redirection = '';
    } else if ('op' in token && /[<>](?!\()/.test(token.op)) {
      redirection = token.op;
    } else if ('op' in token) {
      if (command.words.length + command.outputs.length > 0) parts.push(command);
      if (/[()]/.test(token.op)) parts.push(token.op === ')' ? ')' : '(');
      command = { words: [], outputs: [], input: '' };
    }
  }
  return parts;
}

/** shell-quote reads one line: to it a line end is a blank, and any `#` hides all that follows. */
function forShellQuote(lexeme: string): string {
  if (lexeme === '\n' || lexeme === '`') return ' ; ';
  if (lexeme === '#' || lexeme === '$#') return "'#'";
  return /^(?:\\\n|#|\d)/.test(lexeme) ? '' : lexeme;
}

/** The commands that stand inside double quotes, which shell-quote takes for text. */
function quotedScripts(script: string): string[] {
  return (script.match(LEXEME) ?? [])
    .filter((lexeme) => lexeme.startsWith('"'))
    .flatMap((quote) => [...quote.matchAll(SUBSTITUTION)].map(([, dollar, ticks]) => dollar ?? ticks ?? ''));
}
