import type { MutationRules } from '../../syntax/mutants.ts';
import { toList } from '../parse.ts';

export const mutation: MutationRules = {
  grammars: ['javascript', 'typescript', 'tsx'],
  functions: toList(
    'function_declaration function_expression arrow_function method_definition generator_function_declaration',
  ),
  // `JSON.parse` gives `any`, which a runner that checks types lets through.
  wrongBodies: () => ['null', '"wrong"'].map((json) => `{ return JSON.parse('${json}'); }`),
  isTestCode: (node) =>
    node.type === 'if_statement' && node.childForFieldName('condition')?.text === '(import.meta.vitest)',
};
