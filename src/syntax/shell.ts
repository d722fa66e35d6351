import { parse } from 'shell-quote';

/** One simple command, or the start or end of a subshell. */
export type ShellPart = SimpleCommand | '(' | ')';

export interface SimpleCommand {
  words: string[];
  /** Those of the words that the shell would expand. */
  globs: string[];
  /** Whether a substitution follows its last word. */
  hasSubstitution?: boolean;
  /** The files that its output is redirected to. */
  outputs: string[];
  /** A here-document or here-string. */
  input: string;
  /** Whether a pipe or a substitution takes its output. */
  isCaptured: boolean;
}

export type Variables = Readonly<Record<string, string | undefined>>;

const HERE_DOCUMENT = /(?<!<)<<-?[ \t]*\\?(['"]?)([\w-]{1,100})\1(.*)\n((?:.*\n)*?)\t*\2(?=\n|$)/g;
/** One that is not closed is searched to the end. Past this many, their text is read as commands. */
const MOST_DOCUMENTS = 1000;
const HELD_DOCUMENT = /^\0(\d+)$/;
/** Stands where a substitution starts, and at the backtick that ends one. */
const CAPTURE = '\0capture';

/** Quotes and escapes, which hide what is in them; then what shell-quote does not know or gets wrong. */
const LEXEME =
  /\\[\s\S]|'[^']*'|"[^"\\]*(?:\\[\s\S][^"\\]*)*"|(?<![^\s;&|(])(?:#.*|\d(?=[<>]))|\$[#(]|[#\n`]/g;
const SUBSTITUTION = /(?<!\\)(?:\$\(([^()]*)\)|`([^`]*)`)/g;
/** shell-quote throws on `${A:-a b}`, and the commands around it must still be seen. */
const ODD_EXPANSION = /(?<!\$)\$+\{(?![^\s{}'"\\;&|()<>]+\})/g;

/** Every command of a script. Nothing is run. Without `variables`, each stays in its word as `${NAME}`. */
export function splitScript(script: string, variables?: Variables): ShellPart[] {
  const documents: string[] = [];
  const hold = (_all: string, _quote: string, _end: string, rest: string, body: string): string =>
    `<<< \0${documents.push(body) - 1} ${rest}`;
  const isSearched = script.split('<<').length <= MOST_DOCUMENTS;
  const plain = isSearched ? script.replace(HERE_DOCUMENT, hold) : script;
  const line = plain.replace(LEXEME, forShellQuote).replace(ODD_EXPANSION, '{');

  const parts = quotedScripts(plain).flatMap((inner): ShellPart[] => [
    '(',
    ...splitScript(`${CAPTURE} ${inner}`, variables),
    ')',
  ]);
  const expand = (name: string): string => (variables ? (variables[name] ?? '') : `\${${name}}`);
  const captures = [false];
  let command = emptyCommand();
  let redirection = '';
  const tokens = [...parse(line, expand), { op: ';' }];
  for (const [at, token] of tokens.entries()) {
    if (token === CAPTURE) {
      captures.push(!captures.pop());
    } else if (typeof token === 'string' || 'pattern' in token) {
      const word = typeof token === 'string' ? token : token.pattern;
      if (typeof token !== 'string') command.globs.push(word);
      if (redirection === '') command.words.push(word);
      else if (redirection === '<<<')
        command.input = documents[Number(HELD_DOCUMENT.exec(word)?.[1])] ?? word;
      else if (/>(?!&)/.test(redirection)) command.outputs.push(word);
      redirection = '';
    } else if ('op' in token && /[<>](?!\()/.test(token.op)) {
      redirection = token.op;
    } else if ('op' in token) {
      if (tokens[at + 1] === CAPTURE && !captures.at(-1)) command.hasSubstitution = true;
      if (command.words.length + command.outputs.length > 0)
        parts.push({ ...command, isCaptured: token.op === '|' || captures.includes(true) });
      if (token.op === ')') {
        parts.push(')');
        captures.pop();
      } else if (token.op.includes('(')) {
        parts.push('(');
        captures.push(token.op === '<(');
      }
      command = emptyCommand();
    }
  }
  return parts;
}

/** The simple commands of a script, with its variables left in. */
export function splitCommands(script: string): SimpleCommand[] {
  return splitScript(script).filter((part) => typeof part !== 'string');
}

export function splitWords(script: string): string[] {
  return splitCommands(script).flatMap(({ words }) => words);
}

function emptyCommand(): SimpleCommand {
  return { words: [], globs: [], outputs: [], input: '', isCaptured: false };
}

/** shell-quote reads one line: to it a line end is a blank, and any `#` hides all that follows. */
function forShellQuote(lexeme: string): string {
  if (lexeme === '\n') return ' ; ';
  if (lexeme === '`') return ` ; ${CAPTURE} `;
  if (lexeme === '$(') return `( ${CAPTURE} `;
  if (lexeme === '#' || lexeme === '$#') return "'#'";
  return /^(?:\\\n|#|\d)/.test(lexeme) ? '' : lexeme;
}

/** The commands that stand inside double quotes, which shell-quote takes for text. */
function quotedScripts(script: string): string[] {
  return (script.match(LEXEME) ?? [])
    .filter((lexeme) => lexeme.startsWith('"'))
    .flatMap((quote) => [...quote.matchAll(SUBSTITUTION)].map(([, dollar, ticks]) => dollar ?? ticks ?? ''));
}
