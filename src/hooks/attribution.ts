import { join } from 'node:path';
import { CONFIG_FILE } from '../core/config/schema.ts';
import type { Patch } from '../core/unit.ts';
import { readText } from '../os/files.ts';
import { applyChange } from '../repo/merge.ts';
import { readHeadMoves } from '../repo/reflog.ts';
import { readChanges, readEntryInTree } from '../repo/trees.ts';
import type { Workspace } from '../repo/workspace.ts';
import { readTreeConfigText } from '../session/config.ts';
import { CommitSorter } from './commits.ts';
import type { Conversation } from './conversation.ts';
import { baseBeforeAgent } from './conversation.ts';
import type { JournalRow, Mark } from './journal.ts';
import { namesPath, readJournal } from './journal.ts';

interface Interval {
  from: Mark;
  to: Mark;
  /** The tool calls made between the two marks, and the last one before them, which may have waited for approval. */
  calls: JournalRow[];
  earlier?: JournalRow;
}

interface Observer {
  id: string;
  /** The checkouts that the turn has worked in. */
  visited: readonly string[];
  /** The agent had stopped, and the person now speaks, so what no agent did is theirs. */
  isBetweenTurns: boolean;
}

/**
 * Brings a conversation up to `now`. Every change since its last mark that its agent did not make is made in its
 * pinned trees too, so that what still differs from the working tree is the agent's own work.
 */
export async function catchUp(
  workspace: Workspace,
  before: Conversation,
  now: Mark,
  observer: Observer,
): Promise<Conversation> {
  let conversation = before;
  const commits = new CommitSorter(workspace, before, observer.visited);
  for (const interval of splitAtMarks(
    before.mark ?? now,
    readJournal(workspace.home, (before.mark ?? now).at),
    now,
  )) {
    const { from, to } = interval;
    const runner = interval.calls.findLast(({ tool }) => tool?.runsIn.length)?.by;
    const isOthers = runner === undefined ? observer.isBetweenTurns : runner !== observer.id;
    const moves = isOthers ? [] : readHeadMoves(workspace.repository?.gitDir, from, to);
    for (const patch of await commits.listIncoming(moves))
      conversation = await follow(workspace, conversation, patch);
    const { ownEdits = {} } = conversation;
    const isForeign = (path: string): boolean => {
      if (Object.hasOwn(ownEdits, path) && ownEdits[path] === readEntryInTree(workspace, to.tree, path)?.hash)
        return false;
      const author = findAuthor(interval, path, observer.id);
      return author === undefined ? isOthers : author !== observer.id;
    };
    conversation = await follow(workspace, conversation, { before: from.tree, after: to.tree }, isForeign);
    const edits = readChanges(workspace, conversation.base.tree, to.tree).flatMap(({ path, after }) =>
      after ? [[path, after.hash]] : [],
    );
    conversation = { ...conversation, ownEdits: { ...ownEdits, ...Object.fromEntries(edits) } };
  }
  return { ...conversation, mark: now, ownCommits: commits.own };
}

function splitAtMarks(start: Mark, rows: readonly JournalRow[], end: Mark): Interval[] {
  const intervals: Interval[] = [{ from: start, to: end, calls: [] }];
  for (const row of rows.filter(({ at }) => at <= end.at)) {
    const last = intervals.at(-1) as Interval;
    if (row.mark) {
      last.to = row.mark;
      const earlier = row.by === last.calls.at(-1)?.by ? undefined : last.calls.at(-1);
      intervals.push({ from: row.mark, to: end, calls: [], earlier });
    }
    if (row.tool) intervals.at(-1)?.calls.push(row);
  }
  return intervals;
}

/** The conversation whose tool call named this file. In doubt, a file that the observer may have written is its own. */
function findAuthor({ calls, earlier }: Interval, path: string, observer: string): string | undefined {
  const names = ({ tool }: JournalRow): boolean => tool !== undefined && namesPath(tool, path);
  const author = calls.findLast(names)?.by;
  const mayHaveWritten = calls.some(({ by, tool }) => by === observer && tool?.runsIn.length);
  return author ?? (earlier && names(earlier) && !mayHaveWritten ? earlier.by : undefined);
}

/** A merge that awaits its commit has brought its other side into the working tree already. */
export async function withPendingMerge(
  workspace: Workspace,
  conversation: Conversation,
): Promise<Conversation> {
  const other =
    workspace.repository && readText(join(workspace.repository.gitDir, 'MERGE_HEAD'))?.split('\n')[0];
  if (!other) return conversation;
  return follow(
    workspace,
    conversation,
    await new CommitSorter(workspace, conversation, []).readOtherSide('HEAD', other),
  );
}

const PINNED_TREES = ['start', 'committed', 'promised', 'asked', 'told'] as const;

/** Makes somebody else's change in each of a conversation's pinned trees. */
async function follow(
  workspace: Workspace,
  conversation: Conversation,
  patch: Patch,
  includes: (path: string) => boolean = () => true,
): Promise<Conversation> {
  const paths = readChanges(workspace, patch.before, patch.after)
    .map(({ path }) => path)
    .filter(includes);
  if (paths.length === 0) return conversation;
  const results = new Map<string, Promise<string>>();
  function move(tree: string): Promise<string> {
    const result = results.get(tree) ?? applyChange(workspace, tree, patch, includes);
    results.set(tree, result);
    return result;
  }
  const tree = await move(conversation.base.tree);
  const followed = { ...conversation, base: baseBeforeAgent(tree) };
  for (const name of PINNED_TREES) followed[name] &&= await move(followed[name]);
  if (paths.includes(CONFIG_FILE)) followed.config = readTreeConfigText(workspace, tree) ?? '';
  return followed;
}
