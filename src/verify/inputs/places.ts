import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join, normalize } from 'node:path';
import { tolerating } from '../../core/errors.ts';
import { isWithin, packagePath, UNREACHABLE } from '../../os/files.ts';
import { isToolCache } from '../../repo/ignored.ts';
import { scratchRoot } from '../../repo/scratch/area.ts';
import type { Workspace } from '../../repo/workspace.ts';
import { cachePaths } from '../../session/sandbox.ts';
import { isHomeFile } from '../../store/home.ts';
import { type Input, splitInput, type Usage } from './attribute.ts';

/** `installed` is all that only an installer changes: packages, and what lies outside the workspace. */
export type Place = 'project' | 'installed' | 'git' | 'cache' | 'system';

const SYSTEM = /^\/(?:proc|sys|dev|run|var\/run)(?:\/|$)/;
const PACKAGES = /^(?:node_modules|site-packages)$/;
const TEMPORARY_CACHE =
  /^(?:jest(?:_\w+)?|node-compile-cache|v8-compile-cache.*|tsx-\w+|pytest-of-.*|hsperfdata_.*)$/;

/** Says which of the paths that a run used are inputs. */
export class Places {
  readonly #workspace: Workspace;
  readonly #known = new Map<string, Place>();
  readonly #temporary: readonly string[];

  constructor(workspace: Workspace, shell: NodeJS.ProcessEnv) {
    this.#workspace = workspace;
    this.#temporary = [tmpdir(), '/tmp'];
    for (const path of [...cachePaths(shell), scratchRoot(workspace), packagePath('assets')])
      this.#known.set(path, 'cache');
    this.#known.set(workspace.root, 'project');
  }

  of(path: string): Place {
    const place = this.#known.get(path) ?? this.#find(path);
    this.#known.set(path, place);
    return place;
  }

  /** A file of the project that is read through a link counts under its own name too, as git names it. */
  withRealPath(input: Input): Input[] {
    const [aspect, path] = splitInput(input);
    const real = aspect === 'kind' ? path : tolerating(UNREACHABLE, () => realpathSync.native(path));
    return real && real !== path && this.of(real) === 'project' ? [input, `${aspect}:${real}`] : [input];
  }

  /** The input under the name by which it is kept, unless it is none. */
  select(input: Input, { written, links, opened }: Usage): Input | undefined {
    const [aspect, given] = splitInput(input);
    const path = followOwnLinks(tidy(given), links);
    const place = this.of(path);
    if (place === 'cache' || place === 'system') return undefined;
    // Whoever lists the tree passes through git's folder, which changes with every commit.
    if (place === 'git' && (aspect !== 'content' || !opened.has(given))) return undefined;
    const { root } = this.#workspace;
    if (isWithin(root, path)) return `${aspect}:${path}`;
    // Bundlers list every folder up to the top, to find what they would otherwise look up.
    if (aspect === 'entries' && (isWithin(path, root) || this.#temporary.includes(path))) return undefined;
    for (let made = path; made !== '/' && !isWithin(made, root); made = dirname(made))
      if (written.has(made) && this.#isTemporary(made)) return undefined;
    return written.has(path) ? undefined : `${aspect}:${path}`;
  }

  #isTemporary(path: string): boolean {
    return this.#temporary.some((folder) => path.startsWith(`${folder}/`));
  }

  #find(path: string): Place {
    if (path === '/') return 'installed';
    const [folder, name] = [dirname(path), basename(path)];
    const outer = this.of(folder);
    if (outer === 'cache' || outer === 'system') return outer;
    if (outer === 'installed' && SYSTEM.test(path)) return 'system';
    const { home } = this.#workspace;
    if (isToolCache(path) || (path.startsWith(home.root) && isHomeFile(home, path))) return 'cache';
    if (this.#temporary.includes(folder) && TEMPORARY_CACHE.test(name)) return 'cache';
    if (basename(folder) === '.git') return 'git';
    return PACKAGES.test(name) ? 'installed' : outer;
  }
}

/** Only the disk knows where `..` leads after a link. */
export function tidy(path: string): string {
  if (!/\/(?:\.\.?)?(?:\/|$)/.test(path)) return path;
  const end = path.search(/\/\.\.(?:\/(?!.*\.\.\/)|$)/);
  const head =
    end < 0 ? undefined : tolerating(UNREACHABLE, () => realpathSync.native(path.slice(0, end + 3)));
  return (head ? join(head, path.slice(end + 3)) : normalize(path)).replace(/(?<=.)\/$/, '');
}

/** A link that a run makes may be gone when it ends, and what was read through it still counts. */
function followOwnLinks(path: string, links: Usage['links'], hopsLeft = 8): string {
  if (links.size === 0 || hopsLeft === 0) return path;
  for (let link = path; link !== '/'; link = dirname(link)) {
    const target = links.get(link);
    if (target !== undefined) return followOwnLinks(target + path.slice(link.length), links, hopsLeft - 1);
  }
  return path;
}
