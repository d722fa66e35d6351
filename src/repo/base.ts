import * as z from 'zod/mini';
import { UsageError } from '../core/errors.ts';
import type { Base } from '../core/gate-result.ts';
import { isOwnFile, OWN_PLACES } from '../core/paths.ts';
import { shellWord } from '../core/text.ts';
import { BUILD, cacheEntry } from '../store/cache.ts';
import type { Snapshot } from './snapshot.ts';
import { editTree, readEntries } from './trees.ts';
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

const USUAL_DEFAULTS = ['main', 'master'];

/** What a working tree is judged against when no unit says. */
export async function chooseBase(
  workspace: Workspace,
  { tree, head }: Snapshot,
  ref: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<Base> {
  if (head === undefined) {
    const why = workspace.repository ? 'there is no commit yet' : 'this is no repository';
    if (ref !== undefined)
      throw new UsageError(`--base ${ref} cannot be used, since ${why}`, 'leave out --base');
    return { tree, label: `the tree at the start (${why})` };
  }
  if (ref !== undefined) return findMergeBase(workspace, [ref], ref.replace(/^origin\//, ''));
  const target = TARGET_BRANCH_VARIABLES.map((name) => env[name])
    .find(Boolean)
    ?.replace(/^refs\/heads\//, '');
  if (target) return findMergeBase(workspace, [`origin/${target}`, target], target);
  const fork = USUAL_DEFAULTS.includes(workspace.branch) ? undefined : await findFork(workspace, head);
  return fork && fork.commit !== head
    ? await readBaseAt(workspace, fork.commit, `the merge base with ${fork.branch}`)
    : await readBaseAt(workspace, head, 'HEAD');
}

/** Whether there is a default branch, and it is another one. */
export function isSideBranch(workspace: Workspace): boolean {
  const { branch, repository } = workspace;
  if (!repository || USUAL_DEFAULTS.includes(branch)) return false;
  return (findDefaultBranch(workspace)?.branch ?? branch) !== branch;
}

/** With the tip of each copy of it. */
function findDefaultBranch({ git }: Workspace): { branch: string; tips: string[] } | undefined {
  const names = ['HEAD', ...USUAL_DEFAULTS, 'trunk'];
  const listing = git.lookUp([
    'for-each-ref',
    '--format=%(refname) %(objectname) %(symref)',
    'refs/heads',
    ...names.map((name) => `refs/remotes/*/${name}`),
  ]);
  const refs = listing
    .toString()
    .split('\n')
    .map((line) => {
      const [name = '', tip = '', target = ''] = line.split(' ');
      return { name, tip, branch: (target || name).replace(/^refs\/(?:heads|remotes\/[^/]+)\//, '') };
    });
  const declared = ['upstream', 'origin'].flatMap(
    (remote) => refs.find(({ name }) => name === `refs/remotes/${remote}/HEAD`)?.branch ?? [],
  );
  const branch = [...declared, ...names.slice(1)].find((each) => refs.some((ref) => ref.branch === each));
  if (branch === undefined) return undefined;
  return { branch, tips: refs.flatMap((ref) => (ref.branch === branch ? ref.tip : [])) };
}

/** Where `head` left the default branch, going by whichever copy of that branch it left last. */
async function findFork(
  workspace: Workspace,
  head: string,
): Promise<{ branch: string; commit: string } | undefined> {
  const { git, home } = workspace;
  const found = findDefaultBranch(workspace);
  if (!found) return undefined;
  const { branch, tips } = found;

  const memo = cacheEntry(home, 'forks', [head, tips], z.string());
  const commit = memo.get() ?? (await git.answer(['merge-base', head, ...tips]));
  return commit === undefined ? undefined : { branch, commit: memo.set(commit) };
}

async function findMergeBase(workspace: Workspace, refs: readonly string[], branch: string): Promise<Base> {
  const { git } = workspace;
  for (const ref of refs) {
    const tip = await git.answer(['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`]);
    const commit = tip && (await git.answer(['merge-base', tip, 'HEAD']));
    if (commit) return readBaseAt(workspace, commit, commit === tip ? ref : `the merge base with ${ref}`);
  }
  const isShallow = (await git.line(['rev-parse', '--is-shallow-repository'])) === 'true';
  const refspec = /[~^]|^HEAD$/.test(branch)
    ? ''
    : ` ${shellWord(`+${branch}:refs/remotes/origin/${branch}`)}`;
  throw new UsageError(
    isShallow
      ? `this shallow clone lacks the merge base with ${refs[0]}`
      : `${refs[0]} is not a commit here that shares history with HEAD`,
    isShallow ? `git fetch --unshallow origin${refspec}` : `correct --base, or git fetch origin${refspec}`,
  );
}

export async function readBaseAt(workspace: Workspace, commit: string, name: string): Promise<Base> {
  return { tree: await readCommitTree(workspace, commit), commit, label: `${name} (${commit.slice(0, 7)})` };
}

/** A commit's tree as it is judged, without b3ubot's own files. */
export async function readCommitTree(workspace: Workspace, commit: string): Promise<string> {
  const memo = cacheEntry(workspace.home, 'commits', [BUILD, commit], z.string());
  return memo.get() ?? memo.set(await writeJudgedTree(workspace, commit));
}

async function writeJudgedTree(workspace: Workspace, commit: string): Promise<string> {
  const tree = await workspace.git.line(['rev-parse', `${commit}^{tree}`]);
  const own = [...readEntries(workspace, tree, OWN_PLACES).keys()].filter(isOwnFile);
  return editTree(
    workspace,
    tree,
    own.map((path) => [path, undefined]),
  );
}
