import type { Check, ProjectChecks } from '../../core/check.ts';
import type { Folder } from '../runner.ts';
import type { CiJob } from './command.ts';
import { CommandFinder } from './follow.ts';
import { readWorkflow } from './github.ts';
import { GITLAB_CONFIG, readGitlab } from './gitlab.ts';
import { findJobChecks } from './job-checks.ts';
import { joinChecks } from './join.ts';
import { compareLockfile } from './lockfiles.ts';
import { PRE_COMMIT_CONFIG } from './tasks/pre-commit.ts';

export { compareLockfile };

/** The workflow that `init --ci` writes runs the gates, and is no source of them. */
const OWN_WORKFLOW = '.github/workflows/b3ubot.yml';

/** The checks that CI runs, joined with the detected ones, and every step of CI that is not among them. */
export function readCi(tree: Folder, detected: readonly Check[]): ProjectChecks {
  const finder = new CommandFinder();
  const jobs = tree.paths.filter((path) => path !== OWN_WORKFLOW).flatMap((path) => readJobs(tree, path));
  return joinChecks(
    tree,
    detected,
    jobs.map((job) => findJobChecks(job, finder, tree)),
    finder,
  );
}

function readJobs(tree: Folder, file: string): CiJob[] {
  if (file === GITLAB_CONFIG) return readGitlab(tree);
  if (file === PRE_COMMIT_CONFIG)
    return [{ file, steps: [{ text: 'pre-commit run --all-files', call: { run: ['pre-commit', 'run'] } }] }];
  return /^\.github\/workflows\/[^/]+\.ya?ml$/.test(file) ? readWorkflow(tree, file) : [];
}
