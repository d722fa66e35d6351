import { graftPieces, sameWords, sortPieces } from '../merge.ts';

const PLUGIN = /<plugin>[\s\S]*?(?:<\/plugin>|$)/g;
const RUNS_TESTS = /surefire|failsafe|jacoco/;
const TEST_PROPERTY =
  /<((?:maven\.test|surefire|failsafe)\.[\w.]+|skip\w*|test|testFailureIgnore|(?:excludedG|g)roups|testSourceDirectory)>[^<]*<\/\1>/g;
const TEST_BLOCK =
  /^(?:test\b|jacoco|tasks\b.*\b[tT]est\b|(?:sub|all)projects\b[\s\S]*\b(?:test\s*[{.]|Test\b))/;

/** The reference's POM with the new dependencies, if its test settings differ. */
export function graftPom(before: string, after: string): string | undefined {
  const settings = (pom: string): string =>
    [pom.match(PLUGIN)?.filter((plugin) => RUNS_TESTS.test(plugin)), pom.match(TEST_PROPERTY)]
      .flat()
      .join('\n');
  if (sameWords(settings(before), settings(after))) return undefined;
  const dependencies = /^( {0,4}|\t?)<dependencies>[\s\S]*?<\/dependencies>/m;
  const needed = dependencies.exec(after)?.[0];
  return needed ? before.replace(dependencies, () => needed) : before;
}

/** Goes by the layout: a statement starts in the first column. */
export function graftGradle(before: string, after: string): string | undefined {
  return graftPieces(before, after, (text) =>
    sortPieces(text.split(/^(?=[a-zA-Z])/m), (statement) => TEST_BLOCK.test(statement)),
  );
}
