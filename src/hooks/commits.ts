import type { Patch } from '../core/unit.ts';
import { findCheckout, listWorktrees } from '../repo/checkouts.ts';
import { applyChange } from '../repo/merge.ts';
import type { HeadMove } from '../repo/reflog.ts';
import { isSince, readReflog } from '../repo/reflog.ts';
import type { Workspace } from '../repo/workspace.ts';
import type { Conversation } from './conversation.ts';

const WRITES_A_COMMIT = /^(?:commit(?! \(merge\))|revert|am)\b/;
const COPIES_A_COMMIT = /^cherry-pick|\((?:pick|reword|edit|squash|fixup|continue)\)$/;
const REBASE_STEP = /^(?:rebase|pull)\b.*\((\w+)\)$/;

/** Tells the commits that an agent wrote from those that it only fetched, merged or switched to. */
export class CommitSorter {
  /** The subject of each commit that the agent wrote, by its hash. */
  readonly own: Record<string, string>;
  readonly #workspace: Workspace;
  readonly #conversation: Conversation;
  readonly #visited: readonly string[];

  /** `visited` has the roots of all the checkouts that the turn has worked in. */
  constructor(workspace: Workspace, conversation: Conversation, visited: readonly string[]) {
    this.own = { ...conversation.ownCommits };
    this.#workspace = workspace;
    this.#conversation = conversation;
    this.#visited = visited;
  }

  /** What these moves of `HEAD` brought in of other people's work, in order. */
  async listIncoming(moves: readonly HeadMove[]): Promise<Patch[]> {
    const incoming: Patch[] = [];
    let isRebasing = false;
    for (const { from, to, action, subject } of moves) {
      const isOwnCopy = COPIES_A_COMMIT.test(action) && Object.values(this.own).includes(subject);
      const step = REBASE_STEP.exec(action)?.[1];
      if (WRITES_A_COMMIT.test(action) || isOwnCopy) {
        this.own[to] = subject;
      } else if (step === 'abort' && isRebasing) {
        incoming.pop();
        isRebasing = false;
      } else if (from !== undefined && (step === 'start' || action === 'commit (merge)')) {
        // Only the other side comes in. How a conflict was resolved is the agent's work.
        incoming.push(await this.readOtherSide(from, step ? to : `${to}^2`));
        isRebasing = step === 'start';
      } else if (from !== undefined && from !== to && (step === undefined || step === 'abort')) {
        if (action !== 'reset' || !(await this.#dropsEarlierCommits(to)))
          incoming.push(await this.#readMove(from, to));
      }
    }
    return incoming;
  }

  /** What a merge of `other` brings into `head`. */
  async readOtherSide(head: string, other: string): Promise<Patch> {
    const fork = await this.#workspace.git.answer(['merge-base', head, other]);
    return this.#readMove(fork ?? head, other);
  }

  /** Going back past where the turn began takes work away, and brings nobody's in. */
  async #dropsEarlierCommits(to: string): Promise<boolean> {
    const { head } = this.#conversation;
    return (
      head !== undefined && head !== to && (await this.#workspace.git.answer(['merge-base', head, to])) === to
    );
  }

  async #readMove(from: string, to: string): Promise<Patch> {
    return { before: await this.#withoutOwn(from, to), after: await this.#withoutOwn(to, from) };
  }

  /** A commit's tree, less the agent's commits that `other` does not have. */
  async #withoutOwn(commit: string, other: string): Promise<string> {
    const { git } = this.#workspace;
    const range = ['--no-merges', '--topo-order', commit, '--not', other];
    const elsewhere = await this.#listMadeElsewhere(range);
    let tree = await git.line(['rev-parse', `${commit}^{tree}`]);
    for (const line of await git.lines(['rev-list', '--parents', ...range], [])) {
      const [hash = '', parent] = line.split(' ');
      if (parent && (hash in this.own || elsewhere.includes(hash)))
        tree = await applyChange(this.#workspace, tree, { before: hash, after: parent });
    }
    return tree;
  }

  /** A new commit that was not fetched, and that no other checkout made, comes from a worktree of the agent's. */
  async #listMadeElsewhere(range: readonly string[]): Promise<string[]> {
    const { root, git } = this.#workspace;
    const { turn = Date.now() } = this.#conversation;
    const since = `--max-age=${Math.floor(turn / 1000)}`;
    const recent = await git.lines(
      ['rev-list', since, '--ignore-missing', ...range, '--remotes', 'FETCH_HEAD'],
      [],
    );
    if (recent.length === 0) return [];
    const accountedFor = listWorktrees(findCheckout(root)).flatMap((worktree) => {
      const isAgents = worktree.root !== root && this.#visited.includes(worktree.root);
      return readReflog(worktree.gitDir)
        .filter(({ action }) => WRITES_A_COMMIT.test(action) || COPIES_A_COMMIT.test(action))
        .flatMap((move) => (isAgents && isSince(move, turn) ? [] : move.to));
    });
    return recent.filter((hash) => !accountedFor.includes(hash));
  }
}

/** The branches that hold commits of the agent's, and that `HEAD` has left behind. */
export async function listLeftBranches(
  { git }: Workspace,
  { ownCommits = {} }: Conversation,
): Promise<string[]> {
  const known = await git.lines(
    ['rev-list', '--no-walk', '--ignore-missing', '--stdin'],
    Object.keys(ownCommits),
  );
  if (known.length === 0) return [];
  const filters = ['--no-merged=HEAD', ...known.map((commit) => `--contains=${commit}`)];
  return git.lines(['for-each-ref', '--format=%(refname:short)', ...filters, 'refs/heads'], []);
}
