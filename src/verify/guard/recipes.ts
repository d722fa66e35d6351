import { splitWords } from '../../syntax/shell.ts';

/** Not one that builds a file, which has to follow the source. */
const PHONY_RULE = /^(\w[\w /-]*)::?(?!=)([^;\n]*);?(.*(?:\n(?:\t.*|\r?$))*)/gm;
const ASSIGNMENT = /^(?:export )?(\w+)[ \t]*[:?+]*=[ \t]*(.*)/gm;
const INCLUDE = /^-?include[ \t]+(.*)/gm;
const DEEPEST_VARIABLE = 5;

export function listIncludes(makefile: string): string[] {
  return [...expandVariables(makefile).matchAll(INCLUDE)].flatMap(([, names = '']) => splitWords(names));
}

/** The recipes of these goals, or of the first rule, and of all that they depend on, as shell scripts. */
export function findRecipes(goals: readonly string[], makefile: string): string[] {
  const rules = [...expandVariables(makefile).matchAll(PHONY_RULE)].map(
    ([, targets = '', needs = '', recipe = '']) => ({
      targets: splitWords(targets),
      needs: splitWords(needs),
      recipe: recipe.replace(/^\s*[@+-]+/gm, '').replaceAll('$$', '$'),
    }),
  );
  const rulesFor = (names: readonly string[]): typeof rules =>
    rules.filter(({ targets }) => targets.some((target) => names.includes(target)));
  const reached = new Set(goals.length > 0 ? rulesFor(goals) : rules.slice(0, 1));
  for (const { needs } of reached) for (const rule of rulesFor(needs)) reached.add(rule);
  return [...reached].map(({ recipe }) => recipe);
}

function expandVariables(makefile: string): string {
  const text = makefile.replace(/\\\r?\n/g, ' ');
  const values = new Map(
    [...text.matchAll(ASSIGNMENT)].map(([, name = '', value = '']) => [name, value.trim()]),
  );
  values.set('MAKE', 'make');
  const expand = (part: string, open: readonly string[]): string =>
    part.replace(/(?<!\$)\$[({](\w+)[)}]/g, (_, name: string) => {
      const value = open.includes(name) || open.length >= DEEPEST_VARIABLE ? undefined : values.get(name);
      return value === undefined ? `\${${name}}` : expand(value, [...open, name]);
    });
  return expand(text, []);
}
