import { join } from 'node:path';
import * as z from 'zod/mini';
import { cacheEntry } from '../store/cache.ts';
import { entryAt, stampOf } from '../system/files.ts';
import { eachRecord } from '../system/git.ts';
import { usersIndex, type Workspace } from './workspace.ts';

const ASSUMED_OR_SKIPPED = /^[a-zS]/;

/** The tracked files whose edits after the moment `since` may not show in `git status`. */
export function unwatchedIn(workspace: Workspace, since: number): string[] {
  const memo = cacheEntry(workspace.home, 'unwatched', stampOf(usersIndex(workspace)), z.array(z.string()));
  return memo.get() ?? memo.set(findUnwatched(workspace, since));
}

function findUnwatched(workspace: Workspace, since: number): string[] {
  // Git compares whole seconds. If a file with an old date was indexed in this very second,
  // an edit in the same second that keeps its size and date goes unseen for good.
  const second = since - (since % 1000);
  const isIndexNew = (entryAt(usersIndex(workspace))?.mtimeMs ?? 0) >= second;
  const isBackdated = (path: string): boolean => {
    const stats = entryAt(join(workspace.root, path));
    return stats !== undefined && stats.ctimeMs >= second && stats.mtimeMs < second;
  };

  const unwatched: string[] = [];
  for (const record of eachRecord(workspace.git(['ls-files', '-v', '-z']))) {
    const path = record.slice(2);
    if (ASSUMED_OR_SKIPPED.test(record) || (isIndexNew && isBackdated(path))) unwatched.push(path);
  }
  return unwatched;
}
