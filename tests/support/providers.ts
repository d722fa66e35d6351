import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { maskFor } from '../../src/core/secrets/mask.ts';
import { exec } from '../../src/os/exec.ts';
import { chooseProvider } from '../../src/providers/registry.ts';
import { temporaryFolder } from './folders.ts';

export const SECRET = 'hunter2-of-the-tests';

export function contextOf(overrides = {}) {
  return { config: {}, shell: { PATH: process.env.PATH }, workspace: '/', relay: undefined, ...overrides };
}

/** The provider that these settings describe. */
export function providerWith(settings, context = {}) {
  return chooseProvider('fixer', contextOf({ config: { providers: { fixer: settings } }, ...context }));
}

/** A request on a new folder of `files`. What the provider reports is kept in `seen`. */
export function requestOn(files = {}, overrides = {}) {
  const seen = { activity: [], sent: [], usage: [], conversation: undefined };
  return {
    role: 'edit',
    scenario: 'execute',
    prompt: 'Mend it.',
    folder: temporaryFolder(files),
    files: Object.keys(files),
    tmp: temporaryFolder(),
    exec: exec,
    signal: new AbortController().signal,
    mask: maskFor([SECRET]),
    onActivity: (line) => seen.activity.push(line),
    onSend: (text) => seen.sent.push(text),
    onUsage: (usage) => seen.usage.push(usage),
    onConversation: (conversation) => (seen.conversation = conversation),
    seen,
    ...overrides,
  };
}

/** `{ path: text }` for the files of a folder, git's own aside. */
export function contentsOf(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(folder, join(entry.parentPath, entry.name)))
    .filter((path) => !path.startsWith('.git/'));
  return Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
}

/** The command of an ACP agent that follows `script`, and the messages that it has been sent. */
export function scriptedAcp(script) {
  const file = join(temporaryFolder({ 'script.json': JSON.stringify(script) }), 'script.json');
  const received = () =>
    readFileSync(`${file}.log`, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return { acp: [process.execPath, join(import.meta.dirname, 'acp-agent.cjs'), file], received };
}
