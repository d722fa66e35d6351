import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { openTree } from '../../repo/tree-files.ts';
import type { Workspace } from '../../repo/workspace.ts';
import type { RunsTool } from './policy.ts';
import { traceCheck } from './reach.ts';
import { isOwnCommand, topicsOf } from './topics.ts';

/** The words by which a command starts a built-in check's tool, where that is not just its name. */
const TOOL_WORDS: Partial<Record<Check['use'], readonly string[]>> = {
  pytest: ['pytest', 'py.test', 'tox', 'nox'],
  unittest: ['unittest', 'pytest', 'manage.py', 'tox', 'nox'],
  node_test: ['--test'],
  go_test: ['go', 'gotestsum'],
  cargo_test: ['cargo'],
};

/** Reads the commands of a config as they are in this tree. */
export function toolMatcher(workspace: Workspace, tree: string): RunsTool {
  const files = { ...openTree(workspace, tree), root: workspace.root };
  return (check, { use, cwd, ...detected }) => {
    if (!isOwnCommand(check)) return check.use === use && posix.relative(check.cwd, cwd) === '';
    const { words, called, manifests } = traceCheck(check, files);
    const names = [...words].map((word) => posix.basename(word));
    const isThere =
      posix.relative(check.cwd, cwd) === '' ||
      [...words].some((word) => `${posix.join(check.cwd, word)}/`.startsWith(`${cwd}/`));
    const runsTestScript = called.includes('test') && manifests.has(posix.join(cwd, 'package.json'));
    if (runsTestScript && topicsOf({ ...detected, use, cwd }, []).has('javascript')) return true;
    return isThere && (TOOL_WORDS[use] ?? [use]).some((name) => names.includes(name));
  };
}
