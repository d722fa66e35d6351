import type { XmlElement } from '../command/xml.ts';
import { scanXml } from '../command/xml.ts';
import { mergePieces, sameWords, sortPieces } from '../merge.ts';

const RUNS_TESTS = /surefire|failsafe|jacoco/;
const TEST_PROPERTY =
  /^(?:(?:maven\.test|surefire|failsafe)\..+|skip\w*|test|testFailureIgnore|(?:excludedG|g)roups|testSourceDirectory)$/;
const TEST_BLOCK =
  /^(?:test\b|jacoco|tasks\b.*\b[tT]est\b|(?:sub|all)projects\b[\s\S]*\b(?:test\s*[{.]|Test\b))/;

/** The reference's POM with the new dependencies, if its test settings differ. */
export function mergePom(before: string, after: string): string | undefined {
  const [old, now] = [scanPom(before), scanPom(after)];
  if (sameWords(old.settings, now.settings)) return undefined;
  if (!old.dependencies || !now.dependencies) return before;
  const needed = after.slice(now.dependencies.start, now.dependencies.end);
  return before.slice(0, old.dependencies.start) + needed + before.slice(old.dependencies.end);
}

function scanPom(pom: string): { settings: string; dependencies?: XmlElement } {
  const found: ReturnType<typeof scanPom> = { settings: '' };
  scanXml(pom, (element, parents) => {
    const { name, start, end } = element;
    const content = pom.slice(start, end);
    if (name === 'dependencies' && parents.length === 1) found.dependencies = element;
    if (name === 'plugin' ? RUNS_TESTS.test(content) : TEST_PROPERTY.test(name))
      found.settings += `${name} ${content}\n`;
    return true;
  });
  return found;
}

/** Goes by the layout: a statement starts in the first column. */
export function mergeGradle(before: string, after: string): string | undefined {
  return mergePieces(before, after, (text) =>
    sortPieces(text.split(/^(?=[a-zA-Z])/m), (statement) => TEST_BLOCK.test(statement)),
  );
}
