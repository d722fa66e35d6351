import { join } from 'node:path';
import { listFolder, readStats, readText, remove, replaceFile } from '../os/files.ts';
import { withBriefLock } from '../os/lock.ts';
import { createHome, fileNameFor, type Home } from '../store/home.ts';
import { FORMAT, parseStored } from '../store/stored.ts';
import { type Conversation, conversationSchema } from './conversation.ts';

const KEPT_MS = 30 * 24 * 60 * 60 * 1000;

function folderOf(home: Home): string {
  return join(home.own, 'conversations');
}

function fileOf(home: Home, id: string): string {
  return join(folderOf(home), `${fileNameFor(id)}.json`);
}

/** `undefined` if there is no record of it, or none that can be read. */
export function readConversation(home: Home, id: string): Conversation | undefined {
  const path = fileOf(home, id);
  return parseStored(path, readText(path) ?? '', conversationSchema);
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
    replaceFile(path, JSON.stringify({ schema: FORMAT, ...updated.conversation }));
    return updated;
  });
}

function forgetOldConversations(home: Home): void {
  for (const { name } of listFolder(folderOf(home))) {
    const path = join(folderOf(home), name);
    const entry = readStats(path);
    if (entry && entry.mtimeMs < Date.now() - KEPT_MS) remove(path);
  }
}
