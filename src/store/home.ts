import { writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { tolerating } from '../core/errors.ts';
import { hashJson } from '../os/digest.ts';
import { makeFolder, readStats, readText } from '../os/files.ts';

/** The data home, as one workspace sees it. */
export interface Home {
  /** Holds the logs, which several workspaces may share. A person may keep files of their own here too. */
  root: string;
  /** Marks this workspace's rows in them. */
  workspace: string;
  /** The folder for what is this workspace's alone. */
  own: string;
}

const hex = (digits: number): string => '[0-9a-f]'.repeat(digits);
const LOGS = ['verifications', 'findings', 'acceptances', 'landed', 'trail', 'previous-trail'];

/** All that b3ubot keeps in a home, in globs that git reads too. */
const HOME_FILES = [
  ...LOGS.map((log) => `${log}.jsonl`),
  'verifications.jsonl.lock*',
  `runs/[0-9]*T[0-9]*Z-${hex(6)}.json`,
  'runs/*.b3ubot-draft',
  'workspaces/local',
  `workspaces/${hex(12)}`,
];
const IGNORE_RULES = ['.gitignore', ...HOME_FILES].map((glob) => `/${glob}\n`).join('');

/** A home inside the workspace moves with it, so only a shared one names workspaces by their path. */
export function homeFor(root: string, gitDir: string | undefined, shared: string | undefined): Home {
  const folder = shared ? resolve(shared) : gitDir ? join(gitDir, 'b3ubot') : join(root, '.b3ubot');
  return homeAt(folder, shared ? hashJson(root).slice(0, 12) : 'local');
}

export function homeAt(root: string, workspace = 'local'): Home {
  return { root, workspace, own: join(root, 'workspaces', workspace) };
}

export function createHome(home: Home): void {
  if (readStats(home.own)) return;
  writeIgnoreFile(home.root, IGNORE_RULES);
  writeIgnoreFile(home.own, '*\n');
}

function writeIgnoreFile(folder: string, rules: string): void {
  const path = join(makeFolder(folder), '.gitignore');
  tolerating(['EEXIST'], () => writeFileSync(path, rules, { flag: 'wx' }));
}

let isHomeName: ((name: string) => boolean) | undefined;

/** Whether b3ubot itself keeps this file or folder in the home. */
export function isHomeFile(home: Home, absolutePath: string): boolean {
  const name = relative(home.root, absolutePath);
  if (name === '.gitignore') return readText(absolutePath) === IGNORE_RULES;
  isHomeName ??= picomatch(
    HOME_FILES.flatMap((glob) => [glob, `${glob}/**`]),
    { dot: true },
  );
  return isHomeName(name);
}

/** A readable file name that no other text has, whatever it holds and whatever the file system's case rules. */
export function fileNameFor(text: string): string {
  return `${text.replace(/[^\w-]+/g, '_').slice(0, 40)}-${hashJson(text).slice(0, 8)}`;
}

export function branchFolder(home: Home, branch: string): string {
  return join(home.own, 'branches', fileNameFor(branch));
}
