import type { Config } from '../../core/config/schema.ts';
import { configuredChecks } from '../../core/config/schema.ts';
import { EnvironmentError } from '../../core/errors.ts';
import { isInSource, listWeakenings, type Weakening } from '../../core/gate-result.ts';
import { count, listSome } from '../../core/text.ts';
import type { Applied, Proposal } from '../../core/unit.ts';
import { findConflicts } from '../../repo/apply.ts';
import { omitFromProposal, reviseProposal } from '../../repo/proposal.ts';
import { readEntryInTree } from '../../repo/trees.ts';
import { heldOutPaths } from '../../session/config.ts';
import type { Decision, Preview, Prompter } from '../../session/events.ts';
import { formatDiagnostics } from '../../verify/diagnostics.ts';
import { Acceptances } from '../../verify/guard/acceptances.ts';
import type { UnitWriter } from '../unit-writer.ts';
import { Previewer } from './preview.ts';
import { pendingProposal, requireExecution, saveExecution, showProposal } from './proposals.ts';
import { describeReverts, findReverts } from './reverts.ts';

export type Objection =
  | { kind: 'declined' }
  /** `findings` is what the gates made of it, in the words that a provider is given. */
  | { kind: 'sent-back'; note: string; proposal: Proposal; findings: string };

type Person = Required<Prompter>;

/** A person's look at a proposal, until they apply it, decline it or send it back. */
export class Approval {
  readonly #writer: UnitWriter;
  readonly #person: Person;
  readonly #config: Config;

  constructor(writer: UnitWriter, person: Person, config: Config) {
    this.#writer = writer;
    this.#person = person;
    this.#config = config;
  }

  /** With no objection, the pending proposal is approved as it now stands. */
  async seek(): Promise<Objection | undefined> {
    const { session, unit } = this.#writer;
    const sentBack = requireExecution(this.#writer).sent_back;
    const glance = await this.#glanceAndFix();
    let preview = await this.#show(
      glance,
      sentBack && { title: 'Changed since you sent it back', earlier: sentBack },
    );
    for (;;) {
      const proposal = this.#proposal;
      const accepted = this.#testChanges(preview);
      const decision = await this.#person.decide({
        choices: ['send-back', 'try', 'edit', ...(proposal.files.length > 1 ? (['leave-out'] as const) : [])],
        files: proposal.files,
        accepts: accepted.length > 0 ? count(accepted.length, 'test change') : undefined,
      });
      switch (decision.choice) {
        case 'apply':
          if (accepted.length > 0) new Acceptances(session, []).add(unit.id, 'prompt', accepted);
          return undefined;
        case 'decline':
          return { kind: 'declined' };
        case 'send-back':
          return {
            kind: 'sent-back',
            note: decision.note,
            proposal,
            findings: formatDiagnostics(preview.gates),
          };
        case 'try':
          preview = await (await this.#previewer()).tryAll();
          session.emit({ kind: 'preview', preview });
          break;
        default: {
          if (!(await this.#revise(decision))) break;
          const since = decision.choice === 'edit' ? { title: 'Your edit', earlier: proposal } : undefined;
          preview = await this.#show(await (await this.#previewer()).glance(), since);
        }
      }
    }
  }

  get #proposal(): Applied {
    return pendingProposal(this.#writer);
  }

  #previewer(): Promise<Previewer> {
    return Previewer.open(this.#writer.session, this.#writer.unit, this.#config, this.#proposal);
  }

  /** What a formatter can mend is mended before the look, which saves a second one. Each gate has one turn. */
  async #glanceAndFix(): Promise<Preview> {
    const fixed = new Set<string>();
    const isUntouched = this.#proposal.amended === undefined;
    for (;;) {
      const previewer = await this.#previewer();
      const preview = await previewer.glance();
      const mayFix =
        isUntouched && findConflicts(this.#writer.session.workspace, this.#proposal).length === 0;
      const fix = mayFix && (await previewer.fix(preview.gates.filter(({ id }) => !fixed.has(id))));
      if (!fix) return preview;
      fixed.add(fix.gate);
      this.#amend(fix.proposal, `with the fix for ${fix.gate}`);
    }
  }

  async #show(preview: Preview, since?: { title: string; earlier: Proposal }): Promise<Preview> {
    const { session, unit } = this.#writer;
    const proposal = this.#proposal;
    if (proposal.amended) session.emit({ kind: 'note', text: `The proposal, ${proposal.amended}:` });
    await showProposal(session, proposal, { preview, since });
    const reverted = await findReverts(session.workspace, unit, proposal);
    if (reverted.length > 0) session.emit({ kind: 'warning', text: describeReverts(reverted) });
    return preview;
  }

  /** Those that this proposal makes. A shortcut in the source is never accepted in passing. */
  #testChanges({ gates }: Preview): Weakening[] {
    const { files } = this.#proposal;
    const last = this.#writer.unit.passes.at(-1);
    const turnedDown = new Set(last ? listWeakenings(last).map(({ key }) => key) : []);
    return gates
      .flatMap(({ weakened }) => weakened)
      .filter((weakening) => !isInSource(weakening) && weakening.cause !== 'unreplayed')
      .filter(({ key, by_person }) => !by_person && !turnedDown.has(key))
      .filter(({ edits }) => edits.length === 0 || edits.some((path) => files.includes(path)));
  }

  /** Says whether the proposal has changed. */
  async #revise({ choice, files }: Extract<Decision, { files: string[] }>): Promise<boolean> {
    const { workspace, emit } = this.#writer.session;
    const proposal = this.#proposal;
    const stands = (why: string): false => {
      emit({ kind: 'warning', text: `${why}, so the proposal stays as it was` });
      return false;
    };
    const kept = choice === 'edit' ? proposal : await omitFromProposal(workspace, proposal, new Set(files));
    const conflicts = findConflicts(workspace, kept);
    if (conflicts.length > 0)
      return stands(`you have edited ${listSome(conflicts)} in your own tree meanwhile`);
    const present = files.filter((path) => readEntryInTree(workspace, proposal.after, path));
    if (choice === 'edit' && present.length === 0) return stands('a deleted file cannot be edited');

    const hidden = heldOutPaths(workspace.root, configuredChecks(this.#config));
    const edit = choice === 'edit' ? (root: string) => this.#person.edit(root, present) : undefined;
    let revised: Proposal;
    try {
      revised = await reviseProposal(workspace, kept, hidden, edit);
    } catch (error) {
      if (error instanceof EnvironmentError) return stands(error.message);
      throw error;
    }
    if (revised.files.length === 0) return stands('that would leave nothing to apply');
    if (revised.after === proposal.after && revised.before === proposal.before)
      return stands('nothing was edited');
    this.#amend(
      revised,
      choice === 'edit' ? 'edited by a person' : `with ${listSome(files, 20)} left out by a person`,
    );
    if (choice === 'leave-out') {
      const { context } = requireExecution(this.#writer);
      const entry = `A person left the changes to these files out of an earlier proposal: ${files.join(', ')}`;
      saveExecution(this.#writer, { context: [...context, entry] });
    }
    return true;
  }

  /** It is saved at once, so that a decline or a crash loses no edit. */
  #amend(proposal: Proposal, how: string): void {
    const { call = '', amended } = requireExecution(this.#writer);
    const earlier = amended?.call === call ? amended.how : [];
    saveExecution(this.#writer, { amended: { call, proposal, how: [...new Set([...earlier, how])] } });
  }
}
