import type { Check } from '../../core/check.ts';

/** Two versions of a tree, and the check whose test side is wanted. Paths are from the root. */
export interface SideQuestion {
  /** As the base defined it. */
  check: Check;
  /** What was added, edited or deleted between the reference tree and the new one. */
  changed: readonly string[];
  before(path: string): string | undefined;
  after(path: string): string | undefined;
  /** Every path of the reference tree. */
  listPaths(): readonly string[];
  /** The texts of many of its files, which are not kept. */
  readEach(paths: readonly string[]): Iterable<[path: string, text: string]>;
  /** Where the workspace is, for a command that names its files in full. */
  root?: string;
  /** Where the reference run reported tests, inline ones aside: test side whatever they are called. */
  testFiles: ReadonlySet<string>;
  /** Whether that run reported any inline test. It is not known for a check that lists no tests. */
  hasInlineTests?: boolean;
  /** Whether the reference failed a pass, and the change is a provider's repair of it. */
  isRepair?: boolean;
  /** The config's globs. */
  protect: readonly string[];
}

/** A file to put back as the reference had it, or a mixed file with the reference's test side grafted in. */
export type Reversion = { path: string } | { path: string; content: string };
