import { grammarFor, loadParser, partsIn } from '../../syntax/tree-sitter.ts';
import type { Reversion, TreeChange } from '../ecosystem.ts';
import { mergePieces } from '../merge.ts';

const BLOCK_START = /^if ?\(import\.meta\.vitest\)/m;

/** Whether this is a source file with a block of vitest's in-source tests. */
export function holdsInSourceTests(source: string): boolean {
  return BLOCK_START.test(source);
}

/** The reference's blocks of in-source tests, after the new source. */
export async function inSourceReversions(paths: readonly string[], change: TreeChange): Promise<Reversion[]> {
  const { before, after, testFiles } = change;
  const reversions: Reversion[] = [];
  for (const path of paths.filter((each) => testFiles.has(each))) {
    const [grammar, old = '', source] = [grammarFor(path), before(path), after(path)];
    if (!grammar || source === undefined || !holdsInSourceTests(`${old}\n${source}`)) continue;
    const parse = await loadParser(grammar);
    const content = mergePieces(old, source, (text) => {
      const tests = parse(text, (root) =>
        partsIn(root).flatMap((node) =>
          node.type === 'if_statement' && node.text.search(BLOCK_START) === 0 ? node.text : [],
        ),
      );
      return { tests, source: tests.reduce((rest, block) => rest.replace(block, ''), text) };
    });
    if (content !== undefined) reversions.push({ path, content });
  }
  return reversions;
}
