import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { tolerating } from '../core/errors.ts';
import { ENV_FILE, SECRET_FILE, SOURCE_FILE, secretsInFile } from '../core/secrets/in-files.ts';
import { maskFor, secretValues } from '../core/secrets/mask.ts';
import { listFolder, readStamp, readStats, UNREACHABLE } from '../os/files.ts';
import { splitRecords } from '../os/git.ts';
import { readRange } from '../os/lines.ts';
import { stopwatch } from '../os/time.ts';
import { isHomeFile } from '../store/home.ts';
import { listIgnoredPaths } from './ignored.ts';
import { nestedWorkspace } from './submodules.ts';
import { MODES } from './trees.ts';
import type { Workspace } from './workspace.ts';

/** What one search may cost. The likeliest files come first. */
const MOST = {
  entries: 50_000,
  files: 2000,
  fileBytes: 256 * 1024,
  bytes: 4 * 1024 * 1024,
  secretBytes: 200_000,
};
const SMALL_BYTES = 16 * 1024;

const SAMPLE = /\.(example|sample|template|dist)$/;
const SETTINGS_FILE = /(^|\/)\.[^/]+$|conf|settings|\.(ini|toml|ya?ml|pem|properties|tfvars)$/i;
const PACKAGES = /^(node_modules|site-packages|bower_components|vendor|Pods|__pycache__|\.git|\.\w+_cache)$/;
/** Source in these is made from the project's own, whose test values are no secrets. */
export const BUILT = /(^|\/)(dist|build|out|lib|target|coverage|htmlcov|\.next|\.nuxt|\.cache)\//;

/** Hides the secrets of the user's shell and of the workspace's ignored files, which are read on first use. */
export class SecretMask {
  readonly #workspace: Workspace;
  readonly #values: Set<string>;
  readonly #stamps = new Map<string, string>();
  readonly #age = stopwatch();
  #spentMs = 0;
  #isStale = true;
  #mask: ((text: string) => string) | undefined;

  constructor(workspace: Workspace, env: NodeJS.ProcessEnv) {
    this.#workspace = workspace;
    this.#values = new Set(secretValues(env));
  }

  readonly apply = (text: string): string => {
    if (this.#isStale) this.#readFiles();
    this.#mask ??= maskFor([...this.#values]);
    return this.#mask(text);
  };

  /** A program may have written a key. Files are searched again, while that stays a small part of the command's time. */
  expire(): void {
    this.#isStale ||= this.#spentMs < 100 + this.#age() / 20;
  }

  #readFiles(): void {
    const elapsed = stopwatch();
    const known = this.#values.size;
    let [room, secretRoom] = [MOST.bytes, MOST.secretBytes];
    for (const path of listCandidates(this.#workspace)) {
      const file = join(this.#workspace.root, path);
      const stamp = tolerating(UNREACHABLE, () => readStamp(file)) ?? '';
      if (this.#stamps.get(path) === stamp) continue;
      this.#stamps.set(path, stamp);
      const text = room > 0 ? (tolerating(UNREACHABLE, () => readStart(file)) ?? '') : '';
      room -= text.length;
      for (const value of text ? secretsInFile(path, text) : []) {
        if (!this.#values.has(value)) secretRoom -= value.length;
        if (secretRoom > 0) this.#values.add(value);
      }
    }
    if (this.#values.size > known) this.#mask = undefined;
    this.#isStale = false;
    this.#spentMs += elapsed();
  }
}

/** The ignored files outside installed packages, and the `.env` files at the root even if they are tracked. */
function listCandidates(workspace: Workspace): string[] {
  const { root, home } = workspace;
  const files = listFolder(root).flatMap(({ name }) => (ENV_FILE.test(name) ? name : []));
  const queue = listIgnored(workspace);
  // The queue grows as it is read, so the walk goes level by level and one deep folder cannot use it up.
  let room = MOST.entries;
  for (const path of queue) {
    if (PACKAGES.test(basename(path)) || isHomeFile(home, join(root, path))) continue;
    const entries = tolerating(UNREACHABLE, () => listFolder(join(root, path))) ?? [];
    if (entries.length === 0) files.push(path);
    const inside = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => `${path}/${name}`);
    for (const file of inside) files.push(file);
    room -= entries.length;
    if (room > 0) for (const entry of entries) if (entry.isDirectory()) queue.push(`${path}/${entry.name}`);
  }
  return [...new Set(files)]
    .filter((path) => !SAMPLE.test(path) && !(BUILT.test(path) && SOURCE_FILE.test(path)))
    .map((path) => ({ path, rank: rank(path) }))
    .sort((a, b) => a.rank - b.rank)
    .slice(0, MOST.files)
    .map(({ path }) => ({ path, isLarge: !ENV_FILE.test(path) && readSize(join(root, path)) > SMALL_BYTES }))
    .sort((a, b) => Number(a.isLarge) - Number(b.isLarge))
    .map(({ path }) => path);
}

/** Those of submodules too, which git does not list with the workspace's. */
function listIgnored(workspace: Workspace): string[] {
  const { root, git } = workspace;
  const tracked = readStats(join(root, '.gitmodules'))
    ? splitRecords(git.lookUp(['ls-files', '-z', '--stage']))
    : [];
  const submodules = tracked
    .flatMap((record) => (record.startsWith(MODES.submodule) ? record.slice(record.indexOf('\t') + 1) : []))
    .filter((path) => readStats(join(root, path, '.git')));
  return [
    ...listIgnoredPaths(workspace).flatMap(({ path, kind }) => (kind === 'virtualenv' ? [] : path)),
    ...submodules.flatMap((top) =>
      listIgnored(nestedWorkspace(workspace, top)).map((path) => `${top}/${path}`),
    ),
  ];
}

function readSize(file: string): number {
  return tolerating(UNREACHABLE, () => statSync(file).size) ?? 0;
}

function rank(path: string): number {
  const depth = dirname(path) === '.' ? 0 : path.split('/').length;
  if (ENV_FILE.test(path)) return 0;
  return depth + (SECRET_FILE.test(path) || SETTINGS_FILE.test(path) ? 1 : 5);
}

/** Empty for what is not text. A pipe is never opened, since that would wait for a writer. */
function readStart(file: string): string {
  const stats = statSync(file);
  if (!stats.isFile()) return '';
  const buffer = readRange(file, 0, Math.min(stats.size, MOST.fileBytes));
  const text = buffer.toString(buffer[0] === 0xff && buffer[1] === 0xfe ? 'utf16le' : 'utf8');
  return text.includes('\0') ? '' : text.replace(/^\uFEFF/, '');
}
