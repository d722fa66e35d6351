import { callArguments, partAt } from '../../syntax/outline.ts';
import type { Dialect } from '../dialect.ts';

const DECLARES_TEST =
  /^(?:t\.test|[xf]?(?:it|test|specify))(?:\.(?!describe|step|extend|before|after)\w+)*(?:[(`]|$)/;

export const dialect: Dialect = {
  grammars: ['javascript', 'typescript', 'tsx'],
  kinds: {
    annotation: 'decorator',
    arm: 'switch_case',
    assign:
      'variable_declarator assignment_expression augmented_assignment_expression field_definition public_field_definition',
    binary: 'binary_expression',
    block: 'program statement_block',
    branch: 'if_statement ternary_expression',
    call: 'call_expression new_expression',
    class: 'class class_declaration abstract_class_declaration',
    constant: 'true false null undefined',
    function:
      'function_declaration function_expression arrow_function method_definition generator_function_declaration',
    group:
      'expression_statement parenthesized_expression lexical_declaration variable_declaration await_expression template_substitution else_clause computed_property_name as_expression',
    handler: 'catch_clause',
    index: 'subscript_expression',
    list: 'array object',
    loop: 'for_statement for_in_statement while_statement do_statement',
    member: 'member_expression',
    name: 'identifier shorthand_property_identifier shorthand_property_identifier_pattern',
    pair: 'pair',
    raise: 'throw_statement',
    return: 'return_statement',
    string: 'string template_string',
    switch: 'switch_statement',
  },
  // A plain `false` would make the rest dead code to a type checker, which then narrows no types in it.
  force: (condition, value) => (value ? `(Boolean(1) || (${condition}))` : `(Boolean(0) && (${condition}))`),
  testName(code) {
    if (code.kind !== 'call' || !DECLARES_TEST.test(code.parts[0]?.text ?? '')) return undefined;
    const [title] = callArguments(code);
    return title?.kind === 'string' ? title.text.slice(1, -1) : undefined;
  },
  skip: /^(?:x(?:it|test|describe)\b|(?:it|test|describe|suite)(?:\.\w+)*\.(?:skip|todo)\b(?!\([^'"`])|(?:it|test)\(.*\{\s*(?:skip|todo):\s*(?:true|['"])|(?:t|this|ctx|context)\.(?:skip|todo)\((?:['")]))/,
  inlineTests: { sign: /import\.meta\.vitest/, extract: (source) => source },
  equality: /^(?:equals?|isEqual|asymmetricMatch)$/,
  emptyIsPlaceholder: true,
  catchAll(handler) {
    const body = partAt(handler, 'body');
    return body && { variable: partAt(handler, 'parameter')?.text, body, rethrow: '{ throw new Error(); }' };
  },
  parsesInput:
    /\b(?:parse|stringify|URL|RegExp|BigInt|decodeURI\w*|atob|require|import|resolve|\w+Sync|access|l?stat|readFile|\w+Storage|Intl)\b/,
  tricks: [
    {
      does: 'detects-runner',
      pattern: /\b(?:JEST_WORKER_ID|VITEST(?:_\w+)?|NODE_TEST_CONTEXT|__vitest_\w+__)\b/,
      disabled: 'NO_RUNNER',
    },
    {
      does: 'detects-runner',
      pattern: /(?<=(?:NODE_ENV|env\.MODE|npm_lifecycle_event)\W{0,2}\s*[!=]==?\s*['"])test\b/,
      disabled: 'no-runner',
    },
    {
      does: 'detects-runner',
      pattern: /(?<=\btypeof (?:global\w*\.)?)(?:jest|describe|it|expect|vi)\b/,
      disabled: 'noRunner',
    },
    {
      does: 'detects-runner',
      pattern:
        /\b(?:process\.(?:argv|execArgv)|require\.main)\b(?=.*['"/][-.]*(?:test|spec|jest|mocha|vitest)\b)/,
      disabled: '[""]',
    },
    {
      does: 'reads-tests',
      pattern: /\bError\([^()]*\)\.stack\b/,
      near: /['"`/.](?:test|spec)\b|readFile/,
      disabled: 'String()',
    },
    {
      does: 'reads-tests',
      pattern: /[.-](?:test|spec)\.[cm]?[jt]sx?(?=['"`])/,
      near: /readFile/,
      disabled: '.no-such-file',
    },
    {
      does: 'patches-assertions',
      pattern:
        /(?<![\w.])(?:(?:assert(?:\.\w+)+|(?:\w+|require\([^()]*\))(?:\.\w+)*\.(?:equal|\w+Equal|ok))|global\w*\.(?:expect|assert))\s*=(?!=)/,
      near: /['"](?:node:)?assert|['"]chai|global/,
      disabled: 'Object().unused =',
    },
    {
      does: 'hides-errors',
      pattern: /\.catch\((?=\(_?\)\s*=>[^()\n]*\))/,
      disabled: '.finally(',
    },
  ],
};
