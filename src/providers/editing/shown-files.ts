import { readFileSync, realpathSync } from 'node:fs';
import { posix, relative } from 'node:path';
import { MASKED } from '../../core/secrets/mask.ts';
import { readStats } from '../../os/files.ts';
import type { Request } from '../provider.ts';
import { applyChanges, type FileChange } from './changes.ts';
import { BadChange, confine } from './confine.ts';

const LARGEST_FILE = 4 * 1024 * 1024;

/** The copy as a model without a shell sees it: the request's files and those it wrote, with secrets masked. */
export class ShownFiles {
  readonly #folder: string;
  readonly #mask: Request['mask'];
  readonly #paths: Set<string>;

  constructor({ folder, files, mask }: Request) {
    this.#folder = realpathSync(folder);
    this.#mask = mask;
    this.#paths = new Set(files);
  }

  list(): string[] {
    return [...this.#paths].sort();
  }

  /** `undefined` unless this is a text file that may be shown. */
  read(path: string): string | undefined {
    try {
      const text = this.#unmasked(path);
      return text && this.#mask(text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'));
    } catch (error) {
      if (error instanceof BadChange) return undefined;
      throw error;
    }
  }

  apply(changes: readonly FileChange[]): void {
    for (const change of changes) this.#assertInformed(change);
    applyChanges(this.#folder, changes);
    for (const change of changes) {
      const path = posix.normalize(change.path);
      if ('content' in change && change.content === null) this.#paths.delete(path);
      else this.#paths.add(path);
    }
  }

  /** A model may not overwrite what it could not see. */
  #assertInformed(change: FileChange): void {
    const { path } = change;
    const real = confine(this.#folder, path);
    if (readStats(real)?.isFile() && !this.#isShown(real))
      throw new BadChange(`${path} is not yours to change`);
    const written = 'content' in change ? change.content : change.replace;
    const before = written?.includes(MASKED) ? this.#unmasked(path) : undefined;
    if (before && this.#mask(before) !== before) {
      throw new BadChange(`${MASKED} stands for a secret in ${path}: change only the text around it`);
    }
  }

  #unmasked(path: string): string | undefined {
    const real = confine(this.#folder, path);
    const entry = readStats(real);
    if (!this.#isShown(real) || !entry?.isFile() || entry.size > LARGEST_FILE) return undefined;
    const text = readFileSync(real, 'utf8');
    return text.includes('\0') ? undefined : text;
  }

  /** Goes by the real path, as a tracked link may lead to an ignored file. */
  #isShown(real: string): boolean {
    return this.#paths.has(relative(this.#folder, real));
  }
}
