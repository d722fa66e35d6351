import { holdsInSourceTests, inSourceReversions } from '../../ecosystems/javascript/in-source-tests.ts';
import { doctestReversions, holdsOnlyDoctests } from '../../ecosystems/python/doctests.ts';
import { rustReversions } from '../../ecosystems/rust/modules.ts';
import type { Reversion, SideQuestion } from './side-question.ts';
import { suppressionReversions } from './suppressions.ts';
import type { Topics } from './topics.ts';

type Side = SideQuestion & { topics: Topics };

/** A runner lists these as test files, but to put one back whole would put its old source back too. */
export function isSourceWithTests(path: string, { before }: SideQuestion): boolean {
  if (path.endsWith('.py')) return holdsOnlyDoctests(before(path) ?? '');
  return /\.[cm]?[jt]sx?$/.test(path) && holdsInSourceTests(before(path) ?? '');
}

/** The reversions of the test side that lives inside these source files: inline tests, and suppressions. */
export async function inlineReversions(paths: readonly string[], side: Side): Promise<Reversion[]> {
  const { topics } = side;
  const tests = [
    ...(topics.has('rust') ? await rustReversions(paths.filter(isRust), side) : []),
    ...(topics.has('python') ? await doctestReversions(paths, side) : []),
    ...(topics.has('javascript') ? await inSourceReversions(paths, side) : []),
  ];
  const reversions = new Map(tests.map((reversion) => [reversion.path, reversion]));
  const after = (path: string): string | undefined => {
    const grafted = reversions.get(path);
    return grafted && 'content' in grafted ? grafted.content : side.after(path);
  };
  for (const reversion of await suppressionReversions(paths, { ...side, after }))
    reversions.set(reversion.path, reversion);
  return [...reversions.values()];
}

function isRust(path: string): boolean {
  return path.endsWith('.rs');
}
