/**
 * A script with its structure and its quoting, for a reader that must know exactly what would run. Unlike
 * `splitScript`, it refuses what it does not understand. (tree-sitter's bash grammar takes seconds to compile.)
 */
export type Statement = { source: string } & (
  | { kind: 'simple'; words: Word[]; outputs: Word[]; hasInput: boolean }
  | { kind: '&&' | '||' | '|'; left: Statement; right: Statement }
  | { kind: 'group' | 'subshell' | 'background' | 'not' | 'other'; body: Statement[] }
  | { kind: 'redirected'; body: Statement[]; outputs: Word[] }
  | { kind: 'if'; test: Statement[]; body: Statement[]; otherwise: Statement[] }
  | { kind: 'for'; name: string; words: Word[]; body: Statement[] }
  | { kind: 'function'; name: string; body: Statement[] }
);

export type Word = WordPart[];
export type WordPart = { isQuoted: boolean } & (
  | { kind: 'text'; text: string }
  | { kind: 'variable'; name: string; fallback?: Word }
  /** A substitution, or an expansion that only a shell can work out. */
  | { kind: 'computed'; body: Statement[] }
);

class ShellSyntaxError extends Error {}

const BLANKS = /(?:[ \t\r]|\\\r?\n)*(?:#.*)?/y;
const WORD_END = String.raw`(?=[\s;&|()<>]|$)`;
const CLOSER = new RegExp(String.raw`\)|;;|(?:then|elif|else|fi|do|done|esac|\})${WORD_END}`, 'y');
const DEEPEST = 60;

/** `undefined` for a script that cannot be read. */
export function parseShell(script: string): Statement[] | undefined {
  try {
    return new ShellParser(script, 0).readAll();
  } catch (error) {
    if (error instanceof ShellSyntaxError) return undefined;
    throw error;
  }
}

class ShellParser {
  readonly #text: string;
  #depth: number;
  #at = 0;
  /** The here-documents that start after this line. */
  #documents: { end: string; isLiteral: boolean }[] = [];

  constructor(text: string, depth: number) {
    this.#text = text;
    this.#depth = depth;
  }

  readAll(): Statement[] {
    const body = this.#list();
    if (this.#at < this.#text.length) throw new ShellSyntaxError();
    return body;
  }

  #match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text);
    if (found) this.#at = pattern.lastIndex;
    return found;
  }

  #take(pattern: RegExp): RegExpExecArray | null {
    this.#match(BLANKS);
    return this.#match(pattern);
  }

  #keyword(word: string): boolean {
    return this.#take(new RegExp(word + WORD_END, 'y')) !== null;
  }

  #require<T>(found: T): NonNullable<T> {
    if (!found) throw new ShellSyntaxError();
    return found;
  }

  #skipLines(): void {
    while (this.#take(/\n/y)) {
      for (const { end, isLiteral } of this.#documents.splice(0)) {
        const [text] = this.#require(this.#match(new RegExp(String.raw`(?:.*\n)*?\t*${end}(?:\n|$)`, 'y')));
        this.#require(isLiteral || !/\$\(|`/.test(text));
      }
    }
  }

  #list(): Statement[] {
    this.#require(this.#depth++ < DEEPEST);
    const body: Statement[] = [];
    for (this.#skipLines(); this.#at < this.#text.length; this.#skipLines()) {
      CLOSER.lastIndex = this.#at;
      if (CLOSER.test(this.#text)) break;
      const statement = this.#chain(/&&|\|\|/y, () => this.#chain(/\|(?!\|)&?/y, () => this.#command()));
      const isBackground = this.#take(/&|;(?!;)/y)?.[0] === '&';
      const source = `${statement.source} &`;
      body.push(isBackground ? { kind: 'background', body: [statement], source } : statement);
    }
    this.#depth--;
    return body;
  }

  #chain(operator: RegExp, operand: () => Statement): Statement {
    const start = this.#at;
    let left = operand();
    for (let found = this.#take(operator); found; found = this.#take(operator)) {
      this.#skipLines();
      const kind = found[0] === '&&' || found[0] === '||' ? found[0] : '|';
      left = { kind, left, right: operand(), source: this.#since(start) };
    }
    return left;
  }

  #since(start: number): string {
    return this.#text.slice(start, this.#at).trim();
  }

  #until(closer: string): Statement[] {
    const body = this.#list();
    this.#require(closer === ')' ? this.#take(/\)/y) : this.#keyword(closer));
    return body;
  }

  #command(): Statement {
    const start = this.#at;
    if (this.#keyword('!')) return { kind: 'not', body: [this.#command()], source: this.#since(start) };
    const compound = this.#compound(start);
    const words: Word[] = [];
    const outputs: Word[] = [];
    let hasInput = false;
    const isTest = !compound && this.#keyword(String.raw`\[\[`);
    if (isTest) words.push(...this.#doubleBrackets());
    for (;;) {
      const redirection = this.#take(/\d?(?:<<<|<<-?|[<>]&|&?>>?\|?|<)(?!\()/y)?.[0];
      const word = redirection || !compound ? this.#word() : undefined;
      if (!redirection && !word) break;
      if (!redirection) words.push(this.#require(word));
      else if (redirection.includes('<')) hasInput = true;
      else if (!redirection.endsWith('&')) outputs.push(this.#require(word));
      if (redirection && /^<<-?$/.test(redirection)) this.#expectDocument(this.#require(word));
    }
    const source = this.#since(start);
    if (compound)
      return outputs.length > 0 ? { kind: 'redirected', body: [compound], outputs, source } : compound;
    this.#require(words.length + outputs.length > 0);
    return { kind: 'simple', words, outputs, hasInput, source };
  }

  #expectDocument([part]: Word): void {
    const end = this.#require(part?.kind === 'text' && /^[\w-]+$/.test(part.text) ? part.text : undefined);
    this.#documents.push({ end, isLiteral: part?.isQuoted === true });
  }

  /** Operators are plain words in here. */
  #doubleBrackets(): Word[] {
    const words = [plainWord('[')];
    while (!this.#keyword(String.raw`\]\]`)) {
      const operator = this.#take(/[&|()<>\n]+/y)?.[0];
      words.push(operator ? plainWord(operator) : this.#require(this.#word()));
    }
    return [...words, plainWord(']')];
  }

  #compound(start: number): Statement | undefined {
    const block = (kind: 'group' | 'subshell' | 'other', body: Statement[]): Statement => ({
      kind,
      body,
      source: this.#since(start),
    });
    if (this.#take(/\(\([^()`]*\)\)/y)) return block('other', []);
    if (this.#take(/\(/y)) return block('subshell', this.#until(')'));
    if (this.#keyword(String.raw`\{`)) return block('group', this.#until(String.raw`\}`));
    if (this.#keyword('if')) return this.#conditional(start);
    if (this.#keyword('(?:while|until)'))
      return block('other', [...this.#until('do'), ...this.#until('done')]);
    if (this.#keyword('case')) return block('other', this.#cases());

    const [, variable] = this.#take(/for +(\w+) +in\b/y) ?? [];
    if (variable) {
      const words: Word[] = [];
      for (let word = this.#word(); word; word = this.#word()) words.push(word);
      this.#take(/;/y);
      this.#until('do');
      return { kind: 'for', name: variable, words, body: this.#until('done'), source: this.#since(start) };
    }
    const defined = this.#take(/function +([\w:-]+)(?: *\(\))?|([\w:-]+) *\(\)/y);
    if (!defined) return undefined;
    this.#skipLines();
    const name = defined[1] ?? defined[2] ?? '';
    return { kind: 'function', name, body: [this.#command()], source: this.#since(start) };
  }

  #conditional(start: number): Statement {
    const test = this.#until('then');
    const body = this.#list();
    const otherwise: Statement[] = [];
    if (this.#keyword('elif')) otherwise.push(this.#conditional(this.#at));
    else if (this.#keyword('else')) otherwise.push(...this.#until('fi'));
    else this.#require(this.#keyword('fi'));
    return { kind: 'if', test, body, otherwise, source: this.#since(start) };
  }

  #cases(): Statement[] {
    const subject = this.#require(this.#word());
    const body = subject.flatMap((part) => (part.kind === 'computed' ? part.body : []));
    this.#require(this.#keyword('in'));
    for (this.#skipLines(); !this.#keyword('esac'); this.#skipLines()) {
      this.#require(this.#take(/\(?(?:[^()`"'\n]|"[^"`]*"|'[^']*')+\)/y));
      body.push(...this.#list());
      this.#take(/;;&?/y);
    }
    return body;
  }

  #word(): Word | undefined {
    this.#match(BLANKS);
    const parts = this.#parts(/[^\s;&|()<>'"\\$`]+/y, false);
    return parts.length > 0 ? parts : undefined;
  }

  #parts(plain: RegExp, isQuoted: boolean): Word {
    const parts: Word = [];
    for (let next = this.#part(plain, isQuoted); next; next = this.#part(plain, isQuoted))
      parts.push(...next);
    return parts;
  }

  #part(plain: RegExp, isQuoted: boolean): Word | undefined {
    const text = this.#match(plain)?.[0];
    if (text) return [{ kind: 'text', text, isQuoted }];
    if (this.#match(/\\\r?\n/y)) return [];
    const escaped = this.#match(isQuoted ? /\\([$`"\\])|(\\)/y : /\\(.)|'([^']*)'/y);
    if (escaped) return [{ kind: 'text', text: escaped[1] ?? escaped[2] ?? '', isQuoted: true }];
    if (isQuoted || !this.#match(/"/y)) return this.#expansion(isQuoted);
    const inner = this.#parts(/[^"\\$`]+/y, true);
    this.#require(this.#match(/"/y));
    return inner.length > 0 ? inner : [{ kind: 'text', text: '', isQuoted: true }];
  }

  #expansion(isQuoted: boolean): Word | undefined {
    const computed = (body: Statement[]): Word => [{ kind: 'computed', body, isQuoted }];
    if (this.#match(/\$\(\([^()`]*\)\)/y)) return computed([]);
    if (this.#match(isQuoted ? /\$\(/y : /[$<>]\(/y)) return computed(this.#until(')'));
    const ticked = this.#match(/`([^`]*)`/y)?.[1];
    if (ticked !== undefined) return computed(new ShellParser(ticked, this.#depth).readAll());
    if (!isQuoted && this.#match(/\$'(?:[^'\\]|\\.)*'/y)) return computed([]);

    const variable = this.#match(/\$(?:([A-Za-z_]\w*|[\d@*#?$!])|\{(\w+|[@*])\})/y);
    if (variable) return [{ kind: 'variable', name: variable[1] ?? variable[2] ?? '', isQuoted }];
    const opened = this.#match(/\$\{(?:(\w+|@):?[-=])?/y);
    if (!opened) return this.#match(/\$/y) ? [{ kind: 'text', text: '$', isQuoted }] : undefined;
    this.#require(this.#depth++ < DEEPEST);
    const rest = this.#parts(/[^}'"\\$`]+/y, false);
    this.#require(this.#match(/\}/y));
    this.#depth--;
    const inner = rest.flatMap((part) => (part.kind === 'computed' ? part.body : []));
    const name = inner.length === 0 ? opened[1] : undefined;
    return name ? [{ kind: 'variable', name, fallback: rest, isQuoted }] : computed(inner);
  }
}

function plainWord(text: string): Word {
  return [{ kind: 'text', text, isQuoted: true }];
}
