import type { MutationRules } from '../../syntax/mutants.ts';

const DEFAULT = 'Default::default()';

/** By the start of the return type. A mutant that does not compile is passed over. */
const WRONG_VALUES: [RegExp, string[]][] = [
  [/^bool$/, ['false', 'true']],
  [/^(?:\w+::)*Result\b/, [`Ok(${DEFAULT})`]],
  [/^Option\b/, ['None', `Some(${DEFAULT})`]],
  [/^[iu](?:\d+|size)$/, ['0', '41']],
];

export const mutation: MutationRules = {
  grammars: ['rust'],
  functions: ['function_item'],
  // The old body stays behind the return, so that `deny(warnings)` finds nothing unused.
  wrongBodies(definition, body) {
    const type = definition.childForFieldName('return_type')?.text ?? '';
    const values = WRONG_VALUES.find(([pattern]) => pattern.test(type))?.[1] ?? [DEFAULT];
    return values.map((value) => `{ if true { return ${value}; }${body.slice(1)}`);
  },
  isTestCode: (node) =>
    /^#\[(?:cfg\(test\)|(?:\w+::)*test\b)/.test(node.previousNamedSibling?.text.slice(0, 40) ?? ''),
};
