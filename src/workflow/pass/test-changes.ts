import picomatch from 'picomatch';
import type { Loss } from '../../model/gate-result.ts';
import { acceptedKeys, recordAcceptance } from '../../store/acceptances.ts';
import { diffOf } from '../../workspace/diff.ts';
import type { Session } from '../session.ts';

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
    return this.#keys.has(key) || paths.every((path) => path !== '' && this.#isForeseen(path));
  }

  add(unit: string, by: string, losses: readonly Loss[]): void {
    recordAcceptance(this.#session.workspace.home, unit, by, losses);
    this.#keys = undefined;
  }
}

/** Shows the tests that no longer hold, beside the edits to them. */
export function showTestChanges({ workspace, emit, mask }: Session, losses: readonly Loss[], tree: string): void {
  for (const since of new Set(losses.map((loss) => loss.since))) {
    const group = losses.filter((loss) => loss.since === since);
    const edits = [...new Set(group.flatMap((loss) => loss.edits))];
    const { files, patch } = edits.length > 0 ? diffOf(workspace, since, tree, edits) : { files: [], patch: '' };
    emit({ kind: 'test-changes', losses: group, diff: { files, patch: mask(patch) } });
  }
}
