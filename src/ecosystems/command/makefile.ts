import { sameWords } from '../merge.ts';

/** What lists the product's files and libraries, or builds a file: it has to follow the source. */
const BUILD_VARIABLE =
  /^(?!\w*test)(\w*(?:src|source|obj|header|hdr|lib|include|ldflags|version)\w*)\s*([:+?]*=)/i;
const FILE_RULE = /^(?!\S*test)([^\s:=#.][^\s:=]*\.\w+|\$\(\w+\))\s*(:)(?!=)/i;

/** Any line of a Makefile can change what a gate does, so the reference's is kept, with the new build in it. */
export function graftMakefile(before: string, after: string): string | undefined {
  const current = statementsOf(after);
  const unplaced = current.filter(buildKey);
  const kept = statementsOf(before).map((statement) => {
    const key = buildKey(statement);
    if (key === undefined) return statement;
    const at = unplaced.findIndex((other) => buildKey(other) === key);
    return at < 0 ? '' : unplaced.splice(at, 1).join('');
  });
  const variables = unplaced.filter((statement) => BUILD_VARIABLE.test(statement));
  const grafted = [...variables, ...kept, ...unplaced.filter((statement) => !variables.includes(statement))];
  const gateOf = (statements: string[]): string => statements.filter((one) => !buildKey(one)).join('');
  return sameWords(gateOf(kept), gateOf(current)) ? undefined : grafted.join('');
}

function statementsOf(text: string): string[] {
  return `${text.replace(/^#.*/gm, '')}\n`.split(/(?<!\\\r?\n)^(?=\S)/m);
}

function buildKey(statement: string): string | undefined {
  return (BUILD_VARIABLE.exec(statement) ?? FILE_RULE.exec(statement))?.slice(1).join('');
}
