import type { Reversion, SideQuestion } from '../../verify/guard/side-question.ts';
import { graftPieces } from '../merge.ts';

const BLOCK = /^if \(import\.meta\.vitest\) \{$[\s\S]*?^\}/gm;

/** Whether this is a source file with a block of vitest's in-source tests. */
export function holdsInSourceTests(source: string): boolean {
  return source.match(BLOCK) !== null;
}

/** The reference's blocks of in-source tests, after the new source. */
export function inSourceReversions(paths: readonly string[], question: SideQuestion): Reversion[] {
  const { before, after, testFiles } = question;
  return paths.flatMap((path) => {
    const source = testFiles.has(path) ? after(path) : undefined;
    if (source === undefined) return [];
    const content = graftPieces(before(path) ?? '', source, (text) => ({
      tests: text.match(BLOCK) ?? [],
      source: text.replace(BLOCK, ''),
    }));
    return content === undefined ? [] : { path, content };
  });
}
