import { annotations, definedName } from '../../syntax/outline.ts';
import type { Dialect } from '../dialect.ts';

export const dialect: Dialect = {
  grammars: ['rust'],
  kinds: {
    annotation: 'attribute_item',
    arm: 'match_arm',
    assign: 'let_declaration const_item static_item assignment_expression compound_assignment_expr',
    binary: 'binary_expression',
    block: 'source_file block declaration_list',
    branch: 'if_expression',
    call: 'call_expression',
    choice: 'or_pattern',
    class: 'impl_item trait_item',
    constant: 'boolean_literal',
    function: 'function_item closure_expression',
    group:
      'expression_statement parenthesized_expression reference_expression reference_pattern match_pattern else_clause unsafe_block',
    index: 'index_expression',
    list: 'array_expression tuple_expression slice_pattern tuple_pattern token_tree',
    loop: 'for_expression while_expression loop_expression',
    member: 'field_expression',
    name: 'identifier',
    return: 'return_expression',
    string: 'string_literal raw_string_literal char_literal',
    switch: 'match_expression',
  },
  // The grammar leaves a macro's arguments as loose tokens. Those of a call or an array it parses.
  disguise: (source) => source.replace(/\bvec!(?=\[)/g, '    ').replace(/(?<=\w)!(?=\()/g, ' '),
  force: (condition, value) => (value ? `(true || (${condition}))` : `(false && (${condition}))`),
  testName: (code) =>
    code.kind === 'function' && /#\[(?:\w+::)*(?:rs)?test(?:_case)?[(\]]/.test(annotations(code))
      ? definedName(code)
      : undefined,
  skip: /^#\[ignore\b/m,
  inlineTests: { sign: /#\[(?:cfg\(|\w+::|rs)?test/, extract: (source) => source },
  equality: /^eq$/,
  tricks: [
    { does: 'detects-runner', pattern: /\bcfg!\(test\)/, disabled: 'false' },
    {
      does: 'detects-runner',
      pattern: /"(?:test\w*|deps)"/,
      near: /thread::current|current_exe|Backtrace/,
      disabled: '"no-runner"',
    },
    {
      does: 'hides-errors',
      pattern: /\b(?:std::)?(?:panic::)?catch_unwind\b/,
      near: /\.(?:unwrap_or\w*|ok)\(|Err\(_\)|let _ =/,
      disabled: '({ fn run<T>(f: impl FnOnce() -> T) -> std::thread::Result<T> { Ok(f()) } run })',
    },
  ],
};
