import type { MutationRules } from '../../syntax/mutants.ts';
import { partsIn } from '../../syntax/tree-sitter.ts';

const NOT_ZERO: Record<string, string> = {
  bool: 'true',
  string: '"wrong"',
  int: '41',
  int64: '41',
  float64: '41',
};

export const mutation: MutationRules = {
  grammars: ['go'],
  functions: ['function_declaration', 'method_declaration'],
  // The old body stays behind the return, since Go refuses an unused import.
  wrongBodies(definition, body) {
    const result = definition.childForFieldName('result');
    const types =
      result?.type === 'parameter_list'
        ? partsIn(result).flatMap((part) =>
            Array(part.childrenForFieldName('name').length || 1).fill(part.childForFieldName('type')?.text),
          )
        : result
          ? [result.text]
          : [];
    const zero = (type: string): string => `*new(${type})`;
    const results = [types.map(zero), types.map((type) => NOT_ZERO[type] ?? zero(type))].map((values) =>
      values.join(', '),
    );
    return [...new Set(results)].map((values) => `{ if true { return ${values} };${body.slice(1)}`);
  },
};
