import { join } from 'node:path';
import { listPaths, readStats, remove } from '../os/files.ts';
import { withBriefLock } from '../os/lock.ts';
import { createHome, fileNameFor, type Home } from '../store/home.ts';
import { isOlderThan, RETENTION } from '../store/retention.ts';
import { readOptional, writeOptional } from '../store/stored.ts';
import { type Conversation, conversationSchema } from './conversation.ts';

function folderOf(home: Home): string {
  return join(home.own, 'conversations');
}

function fileOf(home: Home, id: string): string {
  return join(folderOf(home), `${fileNameFor(id)}.json`);
}

/** `undefined` if there is no record of it, or none that can be read. */
export function readConversation(home: Home, id: string): Conversation | undefined {
  return readOptional(fileOf(home, id), conversationSchema);
}

export function isConversationDamaged(home: Home, id: string): boolean {
  return readStats(fileOf(home, id)) !== undefined && readConversation(home, id) === undefined;
}

/** Each conversation has its own file and lock, so that none waits for another or for a writer. */
export function updateConversation<T extends { conversation: Conversation }>(
  home: Home,
  id: string,
  update: (before: Conversation | undefined) => T,
): T {
  createHome(home);
  const path = fileOf(home, id);
  return withBriefLock(`${path}.lock`, () => {
    const before = readConversation(home, id);
    if (!before) forgetOldConversations(home);
    const updated = update(before);
    writeOptional(path, updated.conversation);
    return updated;
  });
}

function forgetOldConversations(home: Home): void {
  for (const path of listPaths(folderOf(home))) if (isOlderThan(RETENTION.snapshotDays, path)) remove(path);
}
