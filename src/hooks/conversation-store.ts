import { join } from 'node:path';
import { readStats } from '../os/files.ts';
import { withBriefLock } from '../os/lock.ts';
import type { Home } from '../store/home.ts';
import { createHome, fileNameFor } from '../store/home.ts';
import { readOptional, writeOptional } from '../store/stored.ts';
import type { Conversation } from './conversation.ts';
import { conversationSchema } from './conversation.ts';

function conversationFile(home: Home, id: string): string {
  return join(home.own, 'conversations', `${fileNameFor(id)}.json`);
}

/** `undefined` if there is no record of it, or none that can be read. */
export function readConversation(home: Home, id: string): Conversation | undefined {
  return readOptional(conversationFile(home, id), conversationSchema);
}

export function isConversationDamaged(home: Home, id: string): boolean {
  return readStats(conversationFile(home, id)) !== undefined && readConversation(home, id) === undefined;
}

/** Each conversation has its own file, so that none waits for another or for a writer. */
export function saveConversation(home: Home, id: string, conversation: Conversation): void {
  createHome(home);
  writeOptional(conversationFile(home, id), conversation);
}

/** For tool calls, of which an agent may make several at once. */
export function updateConversation(
  home: Home,
  id: string,
  update: (before: Conversation) => Conversation,
): void {
  withBriefLock(`${conversationFile(home, id)}.lock`, () => {
    const before = readConversation(home, id);
    if (before) saveConversation(home, id, update(before));
  });
}
