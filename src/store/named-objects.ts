import { join } from 'node:path';
import { readText } from '../system/files.ts';
import { egressFile } from './egress.ts';
import type { Home } from './home.ts';
import { pathsUnder } from './retention.ts';

const HASH = /(?<=")(?:[0-9a-f]{40}|[0-9a-f]{64})(?=")/g;
const CALL = /(?<="call": ?")[\w-]+(?=")/g;

/**
 * Every hash in a unit, a review or a conversation of any branch, and in the calls that they wait on.
 * The files are read as text, so that a damaged one, or one from a newer release, keeps its trees too.
 */
export function namedObjects(home: Home): string[] {
  const states = ['branches', 'conversations']
    .flatMap((folder) => pathsUnder(join(home.own, folder)))
    .map((path) => readText(path) ?? '');
  const calls = states
    .flatMap((text) => text.match(CALL) ?? [])
    .map((id) => readText(egressFile(home, id)) ?? '');
  return [...new Set([...states, ...calls].flatMap((text) => text.match(HASH) ?? []))];
}
