import { splitWords } from '../../syntax/shell.ts';
import { sameWords } from '../merge.ts';

/** What lists the product's files and libraries, or builds a file: it has to follow the source. */
const BUILD_VARIABLE =
  /^(?!\w*test)(\w*(?:src|source|obj|header|hdr|lib|include|ldflags|version)\w*)\s*([:+?]*=)/i;
const FILE_RULE = /^(?!\S*test)([^\s:=#.][^\s:=]*\.\w+|\$\(\w+\))\s*(:)(?!=)/i;

/** Any line of a Makefile can change what a gate does, so the reference's is kept, with the new build in it. */
export function mergeMakefile(before: string, after: string): string | undefined {
  const current = splitStatements(after);
  const unplaced = current.filter(buildKey);
  const kept = splitStatements(before).map((statement) => {
    const key = buildKey(statement);
    if (key === undefined) return statement;
    const at = unplaced.findIndex((other) => buildKey(other) === key);
    return at < 0 ? '' : unplaced.splice(at, 1).join('');
  });
  const variables = unplaced.filter((statement) => BUILD_VARIABLE.test(statement));
  const merged = [...variables, ...kept, ...unplaced.filter((statement) => !variables.includes(statement))];
  const withoutBuild = (statements: string[]): string => statements.filter((one) => !buildKey(one)).join('');
  return sameWords(withoutBuild(kept), withoutBuild(current)) ? undefined : merged.join('');
}

function splitStatements(text: string): string[] {
  return `${text.replace(/^#.*/gm, '')}\n`.split(/(?<!\\\r?\n)^(?=\S)/m);
}

function buildKey(statement: string): string | undefined {
  return (BUILD_VARIABLE.exec(statement) ?? FILE_RULE.exec(statement))?.slice(1).join('');
}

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
