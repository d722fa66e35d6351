import { definedName } from '../../syntax/outline.ts';
import type { Dialect } from '../dialect.ts';

export const dialect: Dialect = {
  grammars: ['go'],
  kinds: {
    arm: 'expression_case',
    assign: 'short_var_declaration assignment_statement var_spec const_spec',
    binary: 'binary_expression',
    block: 'source_file block statement_list',
    branch: 'if_statement',
    call: 'call_expression',
    choice: 'expression_list',
    constant: 'true false nil',
    function: 'function_declaration method_declaration func_literal',
    group:
      'expression_statement parenthesized_expression composite_literal literal_element var_declaration const_declaration type_conversion_expression',
    index: 'index_expression',
    list: 'literal_value',
    loop: 'for_statement',
    member: 'selector_expression',
    name: 'identifier',
    pair: 'keyed_element',
    return: 'return_statement',
    string: 'interpreted_string_literal raw_string_literal rune_literal',
    switch: 'expression_switch_statement',
  },
  force: (condition, value) => (value ? `(true || (${condition}))` : `(false && (${condition}))`),
  testName: (code) =>
    code.kind === 'function' && /^Test(?!Main$)/.test(definedName(code)) ? definedName(code) : undefined,
  skip: /^\w+\.Skip(?:f|Now)?\(/,
  equality: /^Equals?$/,
  tricks: [
    { does: 'detects-runner', pattern: /\btesting\.Testing\(\)/, disabled: '(false && $&)' },
    {
      does: 'detects-runner',
      pattern: /"-?(?:test\.\w*|\.test)"/,
      near: /flag\.Lookup|os\.Args|os\.Executable/,
      disabled: '"no-runner"',
    },
    {
      does: 'reads-tests',
      pattern: /_test\.go(?=")|(?<="\.?)Test(?=\w*")/,
      near: /runtime\.(?:Caller|Stack)|debug\.Stack|ReadFile/,
      disabled: 'no-such-file',
    },
    {
      does: 'hides-errors',
      pattern: /(?<!:= |\w\()\brecover\(\)|(?<=\b(\w+) := )recover\(\)(?=; \1 != nil \{(?![^}]*\b\1\b))/,
      disabled: 'error(nil)',
    },
  ],
};
