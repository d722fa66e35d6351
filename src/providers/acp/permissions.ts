import { realpathSync } from 'node:fs';
import { isAbsolute, relative, resolve } from 'node:path';
import type { RequestPermissionRequest, RequestPermissionResponse } from '@agentclientprotocol/sdk';
import * as z from 'zod/mini';
import { isWithin } from '../../os/files.ts';
import { BadChange, confine } from '../editing/confine.ts';
import type { Request } from '../provider.ts';

export const toolCallSchema = z.object({
  toolCallId: z.string(),
  title: z.nullish(z.string()),
  kind: z.nullish(z.string()),
  status: z.nullish(z.string()),
  locations: z.nullish(z.array(z.object({ path: z.string() }))),
  content: z.nullish(z.array(z.object({ path: z.optional(z.string()) }))),
  rawInput: z.optional(z.unknown()),
});
export type AcpToolCall = z.infer<typeof toolCallSchema>;

const READING = ['read', 'search', 'think'];
const WORKING = ['edit', 'delete', 'move', 'execute'];
const PATH_KEY = /(?:path|^file|^cwd|dir|^destination|^source)$/i;
/** A word of a command that may lead out of the folder that it runs in. */
const FAR_PATH = /^(?:\/[\w.]|\/$|~|\$\{?HOME)|(?:^|\/)\.\.(?:\/|$)/;
const SYSTEM_PATH = /^\/(?:dev\/(?:null|std\w+)|(?:usr\/(?:local\/)?)?bin\/[\w.-]+)$/;

/** A tool may work inside the copy, and in a review it may only read. Only what the agent tells can be judged. */
export function isAllowed(call: AcpToolCall, { role, folder }: Request): boolean {
  const kind = call.kind ?? 'other';
  const paths = namedPaths(call);
  if (!paths.every((path) => isInCopy(folder, path))) return false;
  if (READING.includes(kind)) return true;
  return role !== 'review' && (WORKING.includes(kind) || (kind === 'other' && paths.length > 0));
}

/** Never "always", which an agent may save in the person's settings. */
export function permissionAnswer(
  { options }: RequestPermissionRequest,
  allowed: boolean,
): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

function namedPaths({ kind, title, locations, content, rawInput }: AcpToolCall): string[] {
  const input: Record<string, unknown> = Object(rawInput);
  const command = kind === 'execute' ? [input.command ?? title].flat().join(' ') : '';
  const paths = [
    ...[...(locations ?? []), ...(content ?? [])].map(({ path }) => path),
    ...Object.entries(input).flatMap(([key, value]) => (PATH_KEY.test(key) ? [value] : [])),
    ...command.split(/[\s"'`=;&|<>()]+/).filter((word) => FAR_PATH.test(word) && !SYSTEM_PATH.test(word)),
  ];
  return paths.filter((path) => typeof path === 'string');
}

function isInCopy(folder: string, path: string): boolean {
  if (/^[~$]/.test(path)) return false;
  const root = isAbsolute(path) && !isWithin(folder, path) ? realpathSync(folder) : folder;
  try {
    confine(folder, relative(root, resolve(root, path)));
    return true;
  } catch (error) {
    if (error instanceof BadChange) return false;
    throw error;
  }
}
