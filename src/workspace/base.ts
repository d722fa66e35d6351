import * as z from 'zod/mini';
import type { Base } from '../model/gate-result.ts';
import { Refusal } from '../model/problem.ts';
import { shellWord } from '../model/text.ts';
import { cacheEntry } from '../store/cache.ts';
import { gitAnswer, gitLine } from '../system/git.ts';
import { isOwnFile, OWN_PLACES } from './own-files.ts';
import type { Snapshot } from './snapshot.ts';
import { editTree, entriesOf } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** Where each CI system names the branch that a pull request is to be merged into. */
const TARGET_BRANCH_VARIABLES = [
  'GITHUB_BASE_REF',
  'CI_MERGE_REQUEST_TARGET_BRANCH_NAME',
  'BITBUCKET_PR_DESTINATION_BRANCH',
  'BUILDKITE_PULL_REQUEST_BASE_BRANCH',
  'SYSTEM_PULLREQUEST_TARGETBRANCH',
  'CHANGE_TARGET',
];

/** What a working tree is judged against when no unit says. */
export function chooseBase(
  workspace: Workspace,
  { tree, head }: Snapshot,
  ref: string | undefined,
  shell: NodeJS.ProcessEnv,
): Base {
  if (head === undefined) {
    const why = workspace.repository ? 'there is no commit yet' : 'this is no repository';
    if (ref !== undefined)
      throw new Refusal(`--base ${ref} cannot be used, since ${why}`, 'leave out --base');
    return { tree, label: `the tree at the start (${why})` };
  }
  if (ref !== undefined) return mergeBase(workspace, [ref], ref.replace(/^origin\//, ''));
  const target = TARGET_BRANCH_VARIABLES.map((name) => shell[name])
    .find(Boolean)
    ?.replace(/^refs\/heads\//, '');
  return target
    ? mergeBase(workspace, [`origin/${target}`, target], target)
    : baseAt(workspace, head, 'HEAD');
}

function mergeBase(workspace: Workspace, refs: readonly string[], branch: string): Base {
  const { git } = workspace;
  for (const ref of refs) {
    const tip = gitAnswer(git, ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
    const commit = tip && gitAnswer(git, ['merge-base', tip, 'HEAD']);
    if (commit) return baseAt(workspace, commit, commit === tip ? ref : `the merge base with ${ref}`);
  }
  const isShallow = gitLine(git, ['rev-parse', '--is-shallow-repository']) === 'true';
  const refspec = /[~^]|^HEAD$/.test(branch)
    ? ''
    : ` ${shellWord(`+${branch}:refs/remotes/origin/${branch}`)}`;
  throw new Refusal(
    isShallow
      ? `this shallow clone lacks the merge base with ${refs[0]}`
      : `${refs[0]} is not a commit here that shares history with HEAD`,
    isShallow ? `git fetch --unshallow origin${refspec}` : `correct --base, or git fetch origin${refspec}`,
  );
}

function baseAt(workspace: Workspace, commit: string, name: string): Base {
  const memo = cacheEntry(workspace.home, 'commits', commit, z.string());
  const tree = memo.get() ?? memo.set(judgedTreeOf(workspace, commit));
  return { tree, commit, label: `${name} (${commit.slice(0, 7)})` };
}

function judgedTreeOf(workspace: Workspace, commit: string): string {
  const tree = gitLine(workspace.git, ['rev-parse', `${commit}^{tree}`]);
  const own = [...entriesOf(workspace, tree, OWN_PLACES).keys()].filter(isOwnFile);
  return editTree(
    workspace,
    tree,
    own.map((path) => [path, undefined]),
  );
}
