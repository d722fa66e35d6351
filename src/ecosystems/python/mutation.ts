import type { MutationRules } from '../../syntax/mutants.ts';

export const mutation: MutationRules = {
  grammars: ['python'],
  functions: ['function_definition'],
  // The docstring stays, with the examples in it.
  wrongBodies({ startPosition, children }, body) {
    const first = children.at(-1)?.firstNamedChild;
    const docstring =
      first?.firstChild?.type === 'string' ? `${first.text}\n${' '.repeat(first.startPosition.column)}` : '';
    const isOneLine = first?.startPosition.row === startPosition.row;
    return ['None', /\byield\b/.test(body) ? '[None]' : '"wrong"'].map(
      (value) => `${isOneLine ? '' : docstring}return ${value}`,
    );
  },
};
