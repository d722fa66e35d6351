import picomatch from 'picomatch';
import type { GateResult, Loss } from '../../model/gate-result.ts';
import { count } from '../../model/text.ts';
import { ADOPTED_ID } from '../../model/unit.ts';
import { acceptedKeys, recordAcceptance } from '../../store/acceptances.ts';
import { diffOf } from '../../workspace/diff.ts';
import { inlineChangedSubmodules } from '../../workspace/nested.ts';
import { personToAsk, type Session } from '../session.ts';
import type { Occasion } from './occasion.ts';

/** The test changes that a person has accepted, now or ahead of time. */
export class Acceptances {
  readonly #session: Session;
  readonly #isForeseen: (path: string) => boolean;
  #keys: Set<string> | undefined;

  constructor(session: Session, mayChange: readonly string[]) {
    this.#session = session;
    const globs = mayChange.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]);
    this.#isForeseen = picomatch(globs, { dot: true });
  }

  has({ key, edits, file }: Loss): boolean {
    const paths = edits.length > 0 ? edits : [file ?? ''];
    this.#keys ??= acceptedKeys(this.#session.workspace.home);
    // An acceptance that names no failure is of the test, however it fails.
    const isAccepted = this.#keys.has(key) || this.#keys.has(key.replace(/:.*/, ''));
    return isAccepted || paths.every((path) => path !== '' && this.#isForeseen(path));
  }

  add(unit: string, by: string, losses: readonly Loss[]): void {
    recordAcceptance(this.#session.workspace.home, unit, by, losses);
    this.#keys = undefined;
  }
}

/** Shows the tests that no longer hold, beside the edits to them. */
export async function showTestChanges(
  { workspace, emit, mask }: Session,
  losses: readonly Loss[],
  tree: string,
): Promise<void> {
  for (const since of new Set(losses.map((loss) => loss.since))) {
    const group = losses.filter((loss) => loss.since === since);
    const edits = [...new Set(group.flatMap((loss) => loss.edits))];
    const { files, patch } =
      edits.length > 0
        ? await diffOf(workspace, ...(await inlineChangedSubmodules(workspace, since, tree)), edits)
        : { files: [], patch: '' };
    emit({ kind: 'test-changes', losses: group, diff: { files, patch: mask(patch) } });
  }
}

/** Before any repair, a person may say that the change of behaviour is meant. */
export async function offerTestChanges(
  session: Session,
  { kind, unit }: Occasion,
  acceptances: Acceptances,
  gates: readonly GateResult[],
  tree: string,
): Promise<void> {
  const losses = gates.flatMap(({ weakened }) => weakened);
  if (losses.length === 0 || kind === 'trial') return;
  await showTestChanges(session, losses, tree);
  const id = unit?.id ?? ADOPTED_ID;
  const person = kind === 'verify' ? personToAsk(session) : undefined;
  const byFlag = session.options.acceptTestChanges;
  if (!byFlag && !(await person?.confirm('Are these test changes intended? Accept them'))) return;
  acceptances.add(id, byFlag ? '--accept-test-changes' : 'prompt', losses);
  session.emit({ kind: 'note', text: `Accepted and recorded: ${count(losses.length, 'test change')}` });
}
