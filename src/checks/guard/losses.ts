import type { Loss } from '../../model/gate-result.ts';
import type { Hearing } from '../hearing.ts';

/**
 * One list of what was lost since the base and since each held tree. What a person had lost before any
 * provider was called is marked as theirs, even in a file that a provider went on to edit.
 */
export function mergeLosses({ base, held }: Pick<Hearing, 'base' | 'held'>, found: readonly Loss[]): Loss[] {
  const personWentFirst = held[0]?.providersFiles.length === 0;
  const lostLater = new Set(found.flatMap(({ id, since }) => (since === base ? [] : id)));
  const first = new Map<string, Loss>();
  for (const loss of found) if (!first.has(loss.id)) first.set(loss.id, loss);

  // The same test lost through other files is another loss: to accept the one is not to accept the other.
  const isNews = ({ id, since, edits }: Loss): boolean => {
    const told = first.get(id);
    return told?.since === since || edits.some((path) => !told?.edits.includes(path));
  };
  return found
    .filter(isNews)
    .map((loss) => (personWentFirst && !lostLater.has(loss.id) ? { ...loss, by_person: true } : loss));
}
