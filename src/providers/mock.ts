import { resolve } from 'node:path';
import * as z from 'zod/mini';
import { CONFIG_FILE } from '../core/config/schema.ts';
import { EnvironmentError, errorMessage, UsageError } from '../core/errors.ts';
import { firstLine, listSome } from '../core/text.ts';
import { usageSchema } from '../core/usage.ts';
import { readStats, readText } from '../os/files.ts';
import { BadChange } from './editing/confine.ts';
import { type Kind, type Setup, settingPath } from './kind.ts';
import type { ProviderReply, Request } from './provider.ts';
import { parseReply } from './provider.ts';

const scriptSchema = z.record(
  z.string(),
  z.strictObject({
    text: z.optional(z.string()),
    files: z.optional(z.record(z.string(), z.nullable(z.string()))),
    edits: z.optional(z.array(z.strictObject({ path: z.string(), find: z.string(), replace: z.string() }))),
    give_up: z.optional(z.string()),
    usage: z.optional(usageSchema),
  }),
);
type Script = z.infer<typeof scriptSchema>;

/** Replays a file of scripted replies, one for each scenario. */
export const mock: Kind = {
  takes: [],
  readiness(setup) {
    const path = scriptPath(setup);
    return readStats(path)
      ? { usable: true, detail: `scripted replies from ${path}` }
      : { usable: false, detail: `${path} does not exist` };
  },
  create(setup) {
    const path = scriptPath(setup);
    return {
      name: setup.name,
      label: `${setup.name} (scripted)`,
      leftovers: [],
      call: (request) => replay(path, request),
    };
  },
};

function scriptPath(setup: Setup): string {
  const path = setup.settings.mock ?? setup.shell.B3UBOT_MOCK;
  if (path) return resolve(setup.workspace, path);
  throw new UsageError(
    `The provider ${setup.name} has no file of scripted replies.`,
    `name one in $B3UBOT_MOCK, or as ${settingPath(setup, 'mock')} in ${CONFIG_FILE}`,
  );
}

async function replay(path: string, request: Request): Promise<ProviderReply> {
  const scenario = request.revision ? `revision-${request.revision}` : request.scenario;
  const script = await readScript(path);
  const reply =
    script[scenario] ?? (request.revision ? { text: `There is no reply for ${scenario}.` } : undefined);
  if (!reply) {
    throw new EnvironmentError(
      `${path} has no reply for ${scenario}. It has: ${listSome(Object.keys(script), 10) || 'none'}.`,
      `add a reply under "${scenario}:" to that file`,
    );
  }
  const { text = '', files = {}, edits = [], give_up, usage } = reply;
  if (usage) request.onUsage(usage);
  if (give_up !== undefined) return { text, gaveUp: give_up };

  const { applyChanges } = await import('./editing/changes.ts');
  const wholeFiles = Object.entries(files).map(([name, content]) => ({ path: name, content }));
  try {
    applyChanges(request.folder, [...wholeFiles, ...edits]);
  } catch (error) {
    if (!(error instanceof BadChange)) throw error;
    throw new EnvironmentError(
      `The reply for ${scenario} was refused whole: ${error.message}.`,
      `correct it in ${path}`,
    );
  }
  return parseReply(text);
}

async function readScript(path: string): Promise<Script> {
  const unreadable = (why: string): EnvironmentError =>
    new EnvironmentError(
      `The scripted replies in ${path} cannot be read: ${why}`,
      'give each scenario in that file its text, files, edits, give_up or usage',
    );
  const text = readText(path);
  if (text === undefined) throw unreadable('there is no such file.');

  const { parse } = await import('yaml');
  let data: unknown;
  try {
    data = parse(text) ?? {};
  } catch (error) {
    throw unreadable(firstLine(errorMessage(error)));
  }
  const result = scriptSchema.safeParse(data);
  if (result.success) return result.data;
  const places = result.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => `${[...issue.path, key].join('.')} is an unknown key`)
      : `${issue.path.join('.') || 'the top level'} has the wrong type`,
  );
  throw unreadable(`${listSome(places)}.`);
}
