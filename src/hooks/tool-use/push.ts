import * as z from 'zod/mini';
import { mapInTurn } from '../../core/collections.ts';
import { gatesLeftOut, passOutcome } from '../../core/gate-result.ts';
import { listSome, shellWord } from '../../core/text.ts';
import type { Unit } from '../../core/unit.ts';
import { isOpen } from '../../core/unit.ts';
import { ANY_NAMES } from '../../ecosystems/file-names.ts';
import { readCommitTree } from '../../repo/base.ts';
import type { Snapshot } from '../../repo/snapshot.ts';
import { takeSnapshot } from '../../repo/snapshot.ts';
import { editTree, readChanges, readEntryInTree } from '../../repo/trees.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { isReviewed } from '../../review/due.ts';
import { loadConfigText, readConfigText } from '../../session/config.ts';
import type { CacheEntry } from '../../store/cache.ts';
import { cacheEntry } from '../../store/cache.ts';
import { readUnits } from '../../store/units.ts';
import { readLatestPass } from '../../store/verifications.ts';
import { unitClosedOn } from '../../units/find-unit.ts';
import { commandLine } from '../../verify/advice.ts';
import type { Conversation } from '../conversation.ts';
import { readConversation } from '../conversation-store.ts';
import type { Intent } from './intents.ts';

type Push = Extract<Intent, { kind: 'push' }>;

function hookVerdict({ home }: Workspace, unit: Unit | undefined, tree: string): CacheEntry<boolean> {
  return cacheEntry(home, 'hook-verdicts', [unit?.instance, tree], z.boolean());
}

/** Whether the Stop hook found a tree green, by all its gates and its review. */
export function recordHookVerdict(
  workspace: Workspace,
  unit: Unit | undefined,
  tree: string,
  isGreen: boolean,
): void {
  const entry = hookVerdict(workspace, unit, tree);
  if (isGreen) entry.set(true);
  else entry.drop();
}

/** While a unit is open, and always with `hook.push: verified`, only a verified tree may be pushed. */
export async function findPushDenial(
  workspace: Workspace,
  push: Push,
  conversationId: string,
): Promise<string | undefined> {
  const conversation = readConversation(workspace.home, conversationId);
  // The agent's own edit to the config does not lift the rule.
  const configs = [conversation?.config, readConfigText(workspace)].flatMap((text) =>
    text ? loadConfigText(workspace, text) : [],
  );
  const open = readUnits(workspace.home, workspace.branch).filter(isOpen);
  if (open.length === 0 && !configs.some(({ hook }) => hook?.push === 'verified')) return undefined;
  if (push.after.includes('change'))
    return 'this command changes the tree before it pushes, and only a verified tree may be pushed. Run `git push` as a command of its own, after: b3ubot check';

  const snapshot = await takeSnapshot(workspace);
  for (const tree of await readPushedTrees(workspace, push, snapshot)) {
    for (const unit of open.length > 0 ? open : [undefined]) {
      const isGreen = (each: string): boolean =>
        isVerified(workspace, unit, each, conversation, configs.some(isReviewed));
      if (isGreen(tree)) continue;
      const why = unit ? `${unit.id} is open` : 'hook.push is `verified`';
      if (!isGreen(snapshot.tree))
        return `${why}, and this tree is not verified, so \`git push\` must wait. ${describeWayToVerify(unit, configs.some(isReviewed))}`;
      const base = (unit?.base ?? conversation?.base)?.tree;
      const differing = readChanges(workspace, tree, snapshot.tree).filter(({ path }) => {
        // The person's notes lie around untracked, and were never meant to be pushed.
        const isStray = snapshot.untracked.includes(path) && !ANY_NAMES.isCode(path);
        return !(isStray && base && readEntryInTree(workspace, base, path));
      });
      if (differing.length > 0)
        return `${why}, and what would be pushed is not the working tree that was verified. It differs in ${listSome(differing.map(({ path }) => path))}. Commit that first.`;
    }
  }
  return undefined;
}

async function readPushedTrees(
  workspace: Workspace,
  { refs, after }: Push,
  snapshot: Snapshot,
): Promise<string[]> {
  const { git } = workspace;
  const unpushed = (): Promise<string[]> => git.lines(['rev-list', '--no-walk', '--branches'], []);
  const commits = await mapInTurn(refs === 'all' ? await unpushed() : refs, async (ref) => {
    // A branch that the same command makes is not there yet.
    const commit = await git.answer([
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${ref}^{commit}`,
    ]);
    return commit ?? snapshot.head;
  });
  const trees = await mapInTurn(commits, async (commit) => {
    if (commit !== snapshot.head || !after.includes('commit')) {
      const isOnRemote =
        refs === 'all' && commit && (await git.line(['rev-list', '-1', commit, '--not', '--remotes'])) === '';
      return commit && !isOnRemote ? readCommitTree(workspace, commit) : [];
    }
    const leftOut = after.includes('add') ? [] : snapshot.untracked;
    return editTree(
      workspace,
      snapshot.tree,
      leftOut.map((path) => [path, undefined]),
    );
  });
  return trees.flat();
}

/** The latest pass on a tree has the last word, unless only the hook or `verify` can know that the tree is clear. */
function isVerified(
  workspace: Workspace,
  unit: Unit | undefined,
  tree: string,
  conversation: Conversation | undefined,
  needsReview: boolean,
): boolean {
  const latest = readLatestPass(workspace.home, workspace.branch);
  const pass = latest?.pass.tree === tree && (!unit || latest.unit === unit.id) ? latest.pass : undefined;
  if (pass && passOutcome(pass) !== 'green') return false;
  if (hookVerdict(workspace, unit, tree).get()) return true;
  if (unit ? unit.state === 'RETRO' && unit.passes.at(-1)?.tree === tree : unitClosedOn(workspace, tree))
    return true;
  const isClear = !needsReview && Object.keys(conversation?.editedPackages ?? {}).length === 0;
  return isClear && pass !== undefined && gatesLeftOut(pass).length === 0;
}

function describeWayToVerify(unit: Unit | undefined, needsReview: boolean): string {
  if (unit?.state === 'DRAFTING') return `First ask the person to run: b3ubot ratify ${shellWord(unit.id)}`;
  if (needsReview) return 'First follow `b3ubot next` until the work is finished, and end your turn.';
  return `First run, as a command of its own: ${commandLine('check', unit, {})}`;
}
