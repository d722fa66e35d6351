import { createRequire } from 'node:module';
import { posix } from 'node:path';
import type { Check } from '../../core/check.ts';
import { packagePath } from '../../os/files.ts';
import { packageIn } from '../javascript/project.ts';
import { scriptCommands } from '../javascript/scripts.ts';
import { findSuiteScript } from '../javascript/test-runners.ts';
import type { Folder } from '../runner.ts';

export type CiReader = typeof import('./reader.ts');

const CI_FILE = /^(?:\.github\/workflows\/[^/]+\.ya?ml|\.gitlab-ci\.yml|\.pre-commit-config\.yaml)$/;

/** scripts/build.js bundles the reader and its libraries apart, so that a command which needs none pays nothing. */
export function loadCiReader(): CiReader {
  const path = packagePath('dist/cli/ci.cjs');
  return createRequire(path)(path);
}

/** With no CI, a suite's package script may still hide a second check, or a step that publishes. */
export function needsCiReader(tree: Folder, detected: readonly Check[]): boolean {
  return (
    tree.paths.some((path) => CI_FILE.test(path)) ||
    detected.some((check) => {
      const script = findSuiteScript(check, tree);
      return (
        script !== undefined &&
        scriptCommands(
          packageIn({ paths: [], read: (path) => tree.read(posix.join(check.cwd, path)) }),
          script,
        ).length > 1
      );
    })
  );
}
