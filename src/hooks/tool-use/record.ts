import { dirname, relative } from 'node:path';
import { resolveLinks } from '../../os/files.ts';
import type { Checkout } from '../../repo/checkouts.ts';
import { isLinkedWorktree, listEnclosingCheckouts } from '../../repo/checkouts.ts';
import type { HookCall } from '../call.ts';
import { checkoutHome, findProject, findRelatedCheckout } from '../call.ts';
import type { ToolCall } from '../journal.ts';
import { appendJournal, readLastRow } from '../journal.ts';
import type { Intent } from './intents.ts';

/** A command may name thousands of files, which nearly always share a few folders. */
const MOST_FOLDERS = 200;

/** Notes what a tool call is about to do in the journal of each checkout that it touches. */
export async function recordToolCall(call: HookCall, intents: readonly Intent[]): Promise<void> {
  const by = call.payload.conversation;
  const project = findProject(call);
  for (const { checkout, own } of groupByCheckout(project, intents)) {
    const tool = summarise(checkout.root, own);
    const isLookOnly = tool.paths.length + tool.runsIn.length === 0;
    // Any other checkout may be new to the turn, and must be pinned before anything happens in it.
    const isOnlyPlace =
      checkout.root === project.root &&
      !isLinkedWorktree(checkout) &&
      listEnclosingCheckouts(checkout.root).length <= 1;
    if (isLookOnly && isOnlyPlace) continue;
    const home = checkoutHome(checkout, call);
    const last = readLastRow(home);
    const discards = own.filter((intent) => intent.kind === 'discard');
    if (!last && isOnlyPlace && discards.length === 0) continue;
    if (last?.by === by && !last.isStop && discards.length === 0) {
      if (!isLookOnly) appendJournal(home, { by, tool });
    } else {
      await (await import('./enter.ts')).enterCheckout(call, checkout, tool, discards);
    }
  }
}

function groupByCheckout(
  project: Checkout,
  intents: readonly Intent[],
): { checkout: Checkout; own: Intent[] }[] {
  const byFolder = new Map<string, Checkout | undefined>();
  const groups = new Map<string, { checkout: Checkout; own: Intent[] }>();
  for (const intent of intents) {
    const folder =
      'path' in intent ? dirname(intent.path) : 'folder' in intent ? intent.folder : project.root;
    if (!byFolder.has(folder) && byFolder.size < MOST_FOLDERS)
      byFolder.set(folder, findRelatedCheckout(project, folder));
    const checkout = byFolder.get(folder);
    if (!checkout) continue;
    const group = groups.get(checkout.root) ?? { checkout, own: [] };
    groups.set(checkout.root, group);
    group.own.push(intent);
  }
  return [...groups.values()];
}

function summarise(root: string, intents: readonly Intent[]): ToolCall {
  const local = (path: string): string => relative(root, resolveLinks(path));
  const named = intents.flatMap((intent) => ('path' in intent ? intent.path : []));
  const programs = intents.filter((intent) => intent.kind === 'execute');
  // Which files a pattern stands for is as unknown as what a program writes.
  const patterns = named.filter((path) => /[*?]/.test(path)).map(dirname);
  return {
    paths: [...new Set(named)].map(local),
    runsIn: [...new Set([...programs.map(({ folder }) => folder), ...patterns])].map(local),
    installs: programs.some(({ installs }) => installs),
  };
}
