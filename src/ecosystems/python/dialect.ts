import { definedName, partAt } from '../../syntax/outline.ts';
import type { Dialect } from '../dialect.ts';

const EXAMPLE = /^[ \t]*>>> (.+?)\r?\n[ \t]*(?!>>>|"""|''')(\S.*)/gm;

export const dialect: Dialect = {
  grammars: ['python'],
  kinds: {
    annotation: 'decorator',
    arm: 'case_clause',
    assert: 'assert_statement',
    assign: 'assignment augmented_assignment named_expression',
    binary: 'comparison_operator boolean_operator binary_operator',
    block: 'module block',
    branch: 'if_statement elif_clause conditional_expression',
    call: 'call',
    choice: 'union_pattern',
    class: 'class_definition',
    constant: 'true false none',
    function: 'function_definition lambda',
    group:
      'expression_statement parenthesized_expression case_pattern concatenated_string interpolation await else_clause',
    handler: 'except_clause',
    index: 'subscript',
    list: 'list tuple set dictionary expression_list list_pattern tuple_pattern dict_pattern',
    loop: 'for_statement while_statement list_comprehension set_comprehension dictionary_comprehension generator_expression',
    member: 'attribute',
    name: 'identifier',
    pair: 'pair keyword_argument',
    raise: 'raise_statement',
    return: 'return_statement',
    string: 'string',
    switch: 'match_statement',
  },
  force: (condition, value) => (value ? `(True or (${condition}))` : `(False and (${condition}))`),
  testName: (code) =>
    code.kind === 'function' && /^test/.test(definedName(code)) ? definedName(code) : undefined,
  skip: /^@(?:\w+\.)*(?:skip\b|skip[iI]f\(\s*True\b|expectedFailure|xfail(?!\()|xfail\(\s*reason(?![^@]*strict))|^(?:pytest\.(?:skip|xfail)|self\.skipTest)\(/m,
  inlineTests: {
    sign: />>> /,
    extract: (source) =>
      [...source.matchAll(EXAMPLE)].map(([, call, answer]) => `assert ${call} == ${answer}\n`).join(''),
  },
  equality: /^__eq__$/,
  emptyIsPlaceholder: true,
  catchAll(handler) {
    const body = handler.parts.at(-1);
    const caught = partAt(handler, 'value')?.text ?? 'Exception';
    if (!body || !/(?<![\w.])(?:Base)?Exception\b/.test(caught)) return undefined;
    return { variable: /\bas (\w+)/.exec(caught)?.[1], body, rethrow: 'raise' };
  },
  parsesInput:
    /\b(?:int|float|Decimal|Fraction|loads?|literal_eval|eval|strptime|fromisoformat|compile|open|ip_address|UUID|import)\b/,
  hasTypedHandlers: true,
  tricks: [
    {
      does: 'detects-runner',
      pattern: /(['"])PYTEST_(?:CURRENT_TEST|VERSION|XDIST_WORKER)\1/,
      disabled: '$1NO_RUNNER$1',
    },
    {
      does: 'detects-runner',
      pattern:
        /(['"])(?:_?pytest|py\.test|unittest|test)\1(?=.*\bsys\.(?:modules|argv))|(?<=\bsys\.(?:modules|argv).*)(['"])(?:_?pytest|unittest)\2/,
      disabled: '$1$2no_runner$1$2',
    },
    {
      does: 'reads-tests',
      pattern:
        /\b(?:inspect\.(?:stack|currentframe)|sys\._getframe|traceback\.(?:extract|format)_stack)\([^()]*\)/,
      near: /(?:['"]|\b_?)(?:py)?test|assert|expected|code_context|getsource|linecache|lineno\s*(?:==|in\b|%)/i,
      disabled: '[][0]',
    },
    {
      does: 'reads-tests',
      pattern: /(['"])(?:[\w./]*\/)?(?:tests?(?:_[\w*]+)?|\w+_test)\.(?:py|json)\1/,
      near: /\bopen\(|read_text|getlines?\(/,
      disabled: '$1no-such-file$1',
    },
    {
      does: 'patches-assertions',
      pattern:
        /\b(?:[\w.]*TestCase\.(?:assert|fail|run)\w*|_?pytest\.[\w.]+|builtins\.AssertionError)\s*=(?!=)/,
      disabled: '_ =',
    },
    {
      does: 'patches-assertions',
      pattern: /\bsetattr(?=\(\s*(?:[\w.]*TestCase|_?pytest)\b)/,
      disabled: '(lambda *_: None)',
    },
    { does: 'hides-errors', pattern: /\bsuppress\((?:Base)?Exception\)/, disabled: 'suppress()' },
  ],
};
