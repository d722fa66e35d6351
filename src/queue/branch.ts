import { join } from 'node:path';
import * as z from 'zod/mini';
import { UsageError } from '../core/errors.ts';
import type { Base } from '../core/gate-result.ts';
import { firstLine, shellWord } from '../core/text.ts';
import { shortHash } from '../core/wording.ts';
import { Git } from '../os/git.ts';
import { readBaseAt } from '../repo/base.ts';
import type { Workspace } from '../repo/workspace.ts';
import { privateBranch } from '../repo/workspace.ts';
import { newRunId } from '../store/egress.ts';
import { branchFolder } from '../store/home.ts';
import { readStored, writeStored } from '../store/stored.ts';

const TRAILER = 'B3ubot-Unit';

const runSchema = z.object({
  /** Sorts among the ids of provider calls. A run that was killed keeps it. */
  id: z.string(),
  /** Where the branch was left, and where it was about to be moved. */
  tips: z.array(z.string()),
  finished: z.boolean(),
});
type Run = z.infer<typeof runSchema>;

/** Someone else has moved the branch, or checked it out. Nothing more can land. */
export class BranchTakenError extends UsageError {}

/** The one ref that a backlog writes, and the run that is writing it. */
export class Branch {
  readonly name: string;
  /** For what is kept about the run. */
  readonly folder: string;
  tip: string;
  /** The commit of each unit that is on the branch, and not in the person's `HEAD`. */
  readonly landed = new Map<string, string>();
  readonly #workspace: Workspace;
  /** Writes to the person's own object store. */
  readonly #git: Git;
  readonly #ref: string;
  #run: Run = { id: newRunId(), tips: [], finished: false };

  /** Writes nothing. A branch that is not there yet starts at `HEAD`. */
  static async read(workspace: Workspace, name: string): Promise<Branch> {
    const git = new Git({ cwd: workspace.root });
    const head = workspace.repository && (await git.answer(['rev-parse', '--verify', '--quiet', 'HEAD']));
    if (!head)
      throw new UsageError(
        'a backlog lands on a branch, and there is no commit here to start one from',
        'commit the project, then run this again',
      );
    if (
      /^(-|HEAD$|refs\/)/.test(name) ||
      (await git.answer(['check-ref-format', '--normalize', `refs/heads/${name}`])) !== `refs/heads/${name}`
    )
      throw new UsageError(`${name} cannot name a branch`, 'give --onto a name such as backlog');
    const branch = new Branch(workspace, git, name, head);
    branch.tip = (await branch.#readTip()) ?? head;
    const format = `--format=%H %(trailers:key=${TRAILER},valueonly,separator=%x20)`;
    for (const line of (
      await git.line(['log', '--no-show-signature', format, branch.tip, `^${head}`, '--'])
    ).split('\n')) {
      const [commit = '', ...units] = line.split(' ').filter(Boolean);
      for (const unit of units) branch.landed.set(unit, commit);
    }
    return branch;
  }

  constructor(workspace: Workspace, git: Git, name: string, tip: string) {
    this.#workspace = workspace;
    this.#git = git;
    this.#ref = `refs/heads/${name}`;
    this.name = name;
    this.tip = tip;
    this.folder = branchFolder(workspace.home, privateBranch(name, '(backlog)'));
  }

  get runId(): string {
    return this.#run.id;
  }

  /** Starts a run, or goes on with one that was cut short. Gives a warning if commits were added since the last. */
  async begin(): Promise<string | undefined> {
    await this.requireNotCheckedOut();
    const last = readStored(join(this.folder, 'run.json'), runSchema);
    const found = await this.#readTip();
    if (last && !last.finished) this.#run = last;
    const left = last?.tips[0];
    const hasMoved = found !== undefined && left !== undefined && !last?.tips.includes(found);
    const isAddedTo =
      hasMoved &&
      last?.finished &&
      (await this.#git.line(['rev-list', '--ignore-missing', '-1', left, `^${found}`])) === '';
    if (hasMoved && !isAddedTo) throw this.#moved(left, found);
    this.#save({ tips: [this.tip] });
    if (found === undefined)
      await this.#git.run(['update-ref', '-m', 'b3ubot: start a backlog', this.#ref, this.tip, '']);
    return hasMoved
      ? `${this.name} was moved to ${shortHash(found)} since the last run, and the work goes on from there`
      : undefined;
  }

  finish(): void {
    this.#save({ finished: true });
  }

  async requireNotCheckedOut(): Promise<void> {
    const blocks = (await this.#git.line(['worktree', 'list', '--porcelain'])).split('\n\n');
    const holder = blocks.find((block) => block.split('\n').includes(`branch ${this.#ref}`));
    if (holder === undefined) return;
    throw new BranchTakenError(
      `${this.name} is checked out in ${firstLine(holder).replace('worktree ', '')}, and a backlog writes only to a branch that is not`,
      'switch that worktree to another branch, or give --onto another name',
    );
  }

  async requireUnmoved(): Promise<void> {
    const found = await this.#readTip();
    if (found !== this.tip) throw this.#moved(this.tip, found);
  }

  /** The tip, as a change is judged against it. */
  readBase(): Promise<Base> {
    return readBaseAt(this.#workspace, this.tip, this.name);
  }

  /** Commits a tree on the tip, and moves the branch only if it is still there. */
  async commit(unit: string, tree: string, message: string): Promise<string> {
    const { git } = this.#workspace;
    const hasName = await git.run(['var', 'GIT_COMMITTER_IDENT']).then(Boolean, () => false);
    const author = hasName
      ? git
      : git.with({ settings: ['user.name=b3ubot', 'user.email=b3ubot@localhost'] });
    const input = `${message}\n\n${TRAILER}: ${unit}\n`;
    const commit = await author.line(['commit-tree', '--no-gpg-sign', '-p', this.tip, tree], { input });
    const pack = await git.run(['pack-objects', '--quiet', '--revs', '--stdout'], {
      input: `${commit}\n^${this.tip}\n`,
    });
    await this.#git.run(['unpack-objects', '-q'], { input: pack });

    await this.requireNotCheckedOut();
    this.#save({ tips: [this.tip, commit] });
    try {
      await this.#git.run(['update-ref', '-m', `b3ubot: land ${unit}`, this.#ref, commit, this.tip]);
    } catch (error) {
      await this.requireUnmoved();
      throw error;
    }
    this.tip = commit;
    this.landed.set(unit, commit);
    this.#save({ tips: [commit] });
    return commit;
  }

  /** It is said once: the same command then goes on from where the branch is. */
  #moved(left: string, found: string | undefined): BranchTakenError {
    this.#save({ tips: found ? [found] : [] });
    const what = found
      ? `moved the branch ${this.name} from ${shortHash(left)} to ${shortHash(found)}`
      : `deleted the branch ${this.name}, which was at ${shortHash(left)}`;
    return new BranchTakenError(
      `someone else has ${what}, and it is left so`,
      `to go on from there, run this again; or first put it back: git branch --force ${shellWord(this.name)} ${shortHash(left)}`,
    );
  }

  #readTip(): Promise<string | undefined> {
    return this.#git.answer(['rev-parse', '--verify', '--quiet', this.#ref]);
  }

  #save(changes: Partial<Run>): void {
    this.#run = { ...this.#run, ...changes };
    writeStored(join(this.folder, 'run.json'), this.#run);
  }
}
