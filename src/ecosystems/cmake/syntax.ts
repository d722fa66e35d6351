/** A command, or a block such as `if` … `endif` with its body. */
export interface CMakeStatement {
  name: string;
  args: string[];
  body?: CMakeStatement[];
}

const TOKEN =
  /#\[(=*)\[[\s\S]*?\]\1\]|#.*|\[(=*)\[[\s\S]*?\]\2\]|[()]|(?:"(?:\\[\s\S]|[^"\\])*"|\\.|[^\s()#"\\])+/g;
const BLOCK = /^(?:if|foreach|while|function|macro|block)$/;

export function parse(text: string): CMakeStatement[] {
  const top: CMakeStatement[] = [];
  const open = [top];
  let words: string[] = [];
  let depth = 0;
  for (const token of text.match(TOKEN) ?? []) {
    if (token.startsWith('#')) continue;
    words.push(token);
    if (token === '(') depth++;
    if (token !== ')' || --depth > 0) continue;
    const statement: CMakeStatement = { name: words[0]?.toLowerCase() ?? '', args: words.slice(2, -1) };
    words = [];
    if (statement.name.startsWith('end') && BLOCK.test(statement.name.slice(3))) open.pop();
    else open.at(-1)?.push(statement);
    if (BLOCK.test(statement.name)) {
      statement.body = [];
      open.push(statement.body);
    }
  }
  if (open.length !== 1 || words.length > 0) throw new SyntaxError('unbalanced CMake');
  return top;
}

export function print(statements: readonly CMakeStatement[]): string {
  return statements
    .map(
      ({ name, args, body }) => `${name}(${args.join(' ')})\n${body ? `${print(body)}end${name}()\n` : ''}`,
    )
    .join('');
}
