import { existsSync, readlinkSync, rmdirSync, type Stats } from 'node:fs';
import { basename, delimiter, dirname, isAbsolute, join, normalize, relative, resolve } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import { MB } from '../../core/limits.ts';
import { hashJson } from '../../os/digest.ts';
import type { Environment } from '../../os/exec.ts';
import {
  isWithin,
  listFolder,
  makeFolder,
  readStats,
  remove,
  resolveLinks,
  UNREACHABLE,
} from '../../os/files.ts';
import { findVirtualenv, holdsPackages, isCommonFolder, isSystemPath } from '../places.ts';
import type { Workspace } from '../workspace.ts';
import { scratchRoot } from './area.ts';
import { type MirrorRules, mirror, readIfText, replaceWithLink } from './mirror.ts';
import { replacePaths } from './named-paths.ts';

/** A file or folder beyond either limit is data, and stays behind. Packages in it count only toward the total. */
const MOST_IN_ONE = { files: 10_000, bytes: 200 * MB };
const MOST_IN_ALL = { files: 200_000, bytes: 2048 * MB };
const LARGEST_REWRITTEN = 8 * MB;

/** The files in which installers write where things are: launchers, and the marks of editable installs. */
const NAMES_PLACES =
  /^bin\/[^/]+$|(^|\/)(\.bin\/[^/]+|__editable__[^/]*|direct_url\.json)$|\.(pth|egg-link)$/;
/** A name that is filled in later, as in `/$STAGE.db` or `/*.csv`. */
const PLACEHOLDER = /^\/[\w.-]*[$%{*]/;
const SEARCH_PATHS = ['PATH', 'VIRTUAL_ENV', 'CONDA_PREFIX', 'LD_LIBRARY_PATH', 'PKG_CONFIG_PATH'];
const SQLITE_COMPANIONS = ['-wal', '-shm', '-journal'];

/**
 * Gives each of the person's paths a place in a scratch copy: one in the workspace is the copy's own, and
 * any other is a private copy beside it. Whatever is brought has its own links and paths moved likewise.
 */
export class Relocation {
  /** False once something was too large to bring, or could not be read. */
  isWhole = true;
  /** The paths in the workspace that a link or a text led to, from its root. */
  readonly reached = new Set<string>();
  /** Outside folders that are used where they are. */
  readonly shared = new Set<string>();

  private readonly root: string;
  private readonly copy: { root: string; slot: string };
  private readonly outside: string;
  private readonly ownFolders: string[];
  private readonly brought = new Set<string>();
  private readonly queue: string[] = [];
  private readonly total = { files: 0, bytes: 0 };

  constructor(workspace: Workspace, copy: { root: string; slot: string }) {
    this.root = workspace.root;
    this.copy = copy;
    this.outside = join(copy.slot, 'outside');
    this.ownFolders = [scratchRoot(workspace), workspace.home.root];
    removeAllButPackages(this.outside);
  }

  /** Brings a file or folder that is in no tree, unless it is too large. */
  async bring(path: string): Promise<void> {
    this.request(path);
    await this.copyRequested();
  }

  /** Points a link that the copy has already at the copy's things. Gives its new text, if it needed one. */
  async relink(path: string): Promise<string | undefined> {
    const link = join(this.copy.root, path);
    const text = readlinkSync(link);
    const moved = this.moveLink(join(this.root, path), text, link, this.root);
    await this.copyRequested();
    if (moved === text) return undefined;
    replaceWithLink(link, moved);
    return moved;
  }

  /** A text, such as a variable's value, with the person's paths moved. */
  async rewrite(text: string): Promise<string> {
    const moved = this.moveText(text);
    await this.copyRequested();
    return moved;
  }

  /** In PATH and its like only the workspace and virtualenvs move, since the rest are toolchains. */
  async rewriteSearchPaths(env: Environment): Promise<Environment> {
    const moves = (folder: string): boolean =>
      isWithin(this.root, folder) || findVirtualenv(folder) !== undefined;
    const moveEntry = (entry: string): string =>
      isAbsolute(entry) && moves(resolveLinks(entry)) ? this.move(entry) : entry;
    const moved = Object.entries(env).map(([name, value]) => [
      name,
      SEARCH_PATHS.includes(name) ? value.split(delimiter).map(moveEntry).join(delimiter) : value,
    ]);
    await this.copyRequested();
    return Object.fromEntries(moved);
  }

  private placeFor(path: string): string {
    return isWithin(this.root, path)
      ? join(this.copy.root, relative(this.root, path))
      : join(this.outside, path);
  }

  /** Where the copy finds what `path` leads to. */
  private move(path: string): string {
    if (isWithin(this.root, path)) {
      this.reached.add(relative(this.root, path));
      return this.placeFor(resolve(path));
    }
    // A virtualenv's interpreter is a link to the machine's, and must not be followed.
    const named = join(resolveLinks(dirname(path)), basename(path));
    const real = findVirtualenv(dirname(named)) ? named : resolveLinks(named);
    if (isWithin(this.root, real)) return this.move(real);
    if (this.shared.has(real)) return path;
    const virtualenv = findVirtualenv(real);
    if (!virtualenv && !isCommonFolder(real) && isSystemPath(real)) return path;
    this.request(virtualenv ?? real);
    return this.placeFor(real);
  }

  private moveText(text: string): string {
    return replacePaths(text, (path, rest) => {
      const real = resolveLinks(path);
      const isOurs = isWithin(this.root, path) || isWithin(this.root, real);
      // A route such as /data/users may begin like a folder.
      const isAbsent = rest.startsWith('/');
      if (!isOurs && (isCommonFolder(real) || (isAbsent && dirname(path) === '/'))) return undefined;
      const needsOnlyRoom = !isOurs && isAbsent && !PLACEHOLDER.test(rest) && !findVirtualenv(real);
      const moved = needsOnlyRoom ? this.makeRoom(path, real) : this.move(path);
      if (moved === path) return undefined;
      return path.endsWith('/') ? `${moved}/` : moved;
    });
  }

  /** For a file that is yet to be made in one of the person's folders. */
  private makeRoom(folder: string, real: string): string {
    return readStats(real)?.isDirectory() && !isSystemPath(real) ? makeFolder(this.placeFor(real)) : folder;
  }

  /** `top` is a folder that the copy has whole, so that a link within it needs nothing more. */
  private moveLink(link: string, text: string, to: string, top: string): string {
    const target = resolve(dirname(link), text);
    const isNear = isWithin(top, target) && top !== this.root;
    const moved = isNear ? this.placeFor(target) : this.move(target);
    // Node looks for a package's own packages in the folders above its real place.
    if (!isNear && link.includes('/node_modules/') && isWithin(this.outside, moved))
      for (const folder of findPackageFoldersAbove(resolveLinks(target))) this.move(folder);
    if (isAbsolute(text) || !isWithin(this.copy.slot, moved)) return moved;
    const way = relative(dirname(to), moved) || '.';
    const isSame = normalize(`${text}/.`) === way && !/[^./]\/+\.\.(\/|$)/.test(text);
    return isSame ? text : way;
  }

  private request(path: string): void {
    if (this.brought.has(path)) return;
    this.brought.add(path);
    this.queue.push(path, ...SQLITE_COMPANIONS.map((end) => path + end).filter(existsSync));
  }

  /** One at a time, so that no folder is written while another that holds it is. */
  private async copyRequested(): Promise<void> {
    for (let path = this.queue.shift(); path !== undefined; path = this.queue.shift()) {
      const place = this.placeFor(path);
      const stats = tolerating(UNREACHABLE, () => readStats(path));
      if (!stats) continue;
      const isPackages = stats.isDirectory() && holdsPackages(path);
      if (!isCommonFolder(path) && (isPackages || this.fits(path))) {
        const isKept = isPackages || (stats.isDirectory() && !isWithin(this.root, path));
        const record = isKept ? join(this.copy.slot, 'mirrors', hashJson(path)) : undefined;
        await mirror(path, place, this.rulesFor(path), record);
      } else {
        this.isWhole = false;
        if (!isWithin(this.root, path)) makeFolder(stats.isDirectory() ? place : dirname(place));
      }
    }
  }

  private leavesOut(path: string): boolean {
    return /\/(\.git|__pycache__)$/.test(path) || this.ownFolders.includes(path);
  }

  private rulesFor(top: string): MirrorRules {
    const packageFolders: string[] = [];
    const packagesAround = (path: string): string | undefined =>
      packageFolders.find((folder) => path.startsWith(`${folder}/`));
    return {
      leavesOut: (path) => this.leavesOut(path),
      linkFor: (path, stats, to) => {
        if (path === this.root) return this.copy.root;
        if (stats.isDirectory() && !packagesAround(path) && holdsPackages(path)) packageFolders.push(path);
        if (!stats.isSymbolicLink()) return undefined;
        return this.moveLink(path, readlinkSync(path), to, path === top ? this.root : top);
      },
      contentFor: (path, stats) => {
        const packages = packagesAround(path);
        const mayNamePlaces = packages === undefined || NAMES_PLACES.test(path.slice(packages.length + 1));
        return mayNamePlaces ? this.moveContent(path, stats) : undefined;
      },
      onUnreadable: () => {
        this.isWhole = false;
      },
    };
  }

  private moveContent(path: string, { size }: Stats): Buffer | undefined {
    const bytes = size <= LARGEST_REWRITTEN ? readIfText(path) : undefined;
    if (!bytes) return undefined;
    const encoding = Buffer.from(bytes.toString()).equals(bytes) ? 'utf8' : 'latin1';
    const text = bytes.toString(encoding);
    const moved = this.moveText(text);
    return moved === text ? undefined : Buffer.from(moved, encoding);
  }

  private fits(top: string): boolean {
    const [one, all] = [{ files: 0, bytes: 0 }, { ...this.total }];
    const count = (path: string, isPackage: boolean): boolean => {
      const stats = tolerating(UNREACHABLE, () => readStats(path));
      if (!stats || path === this.root || this.leavesOut(path)) return true;
      if (stats.isDirectory()) {
        const inPackages = isPackage || holdsPackages(path);
        const entries = tolerating(UNREACHABLE, () => listFolder(path)) ?? [];
        return entries.every(({ name }) => count(join(path, name), inPackages));
      }
      for (const sum of isPackage ? [all] : [one, all]) {
        sum.files += 1;
        sum.bytes += stats.size;
      }
      return isWithinLimit(one, MOST_IN_ONE) && isWithinLimit(all, MOST_IN_ALL);
    };
    if (!count(top, false)) return false;
    Object.assign(this.total, all);
    return true;
  }
}

function isWithinLimit(sum: typeof MOST_IN_ONE, most: typeof MOST_IN_ONE): boolean {
  return sum.files <= most.files && sum.bytes <= most.bytes;
}

function findPackageFoldersAbove(path: string): string[] {
  const parent = dirname(path);
  if (parent === path) return [];
  return [...[join(parent, 'node_modules')].filter(existsSync), ...findPackageFoldersAbove(parent)];
}

/** Packages are slow to copy, and are brought up to date when something leads to them again. */
function removeAllButPackages(folder: string): void {
  for (const entry of listFolder(folder)) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) remove(path);
    else if (!holdsPackages(path)) removeAllButPackages(path);
  }
  tolerating(['ENOTEMPTY', 'EEXIST', 'ENOENT'], () => rmdirSync(folder));
}
