import { rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LIMITS } from '../../model/limits.ts';
import { recordDeed } from '../../store/trail.ts';
import { entryAt, listFolder, remove } from '../../system/files.ts';
import { readFile, writeFile } from '../../workspace/files.ts';
import type { Session } from '../session.ts';

/** The files that `hook install` or `uninstall` changes. Nothing is written until all of it is known to work. */
export class Installation {
  readonly root: string;
  readonly #session: Session;
  readonly #changes = new Map<string, string | undefined>();

  constructor(session: Session) {
    this.#session = session;
    this.root = session.workspace.root;
  }

  read(path: string): string | undefined {
    if (this.#changes.has(path)) return this.#changes.get(path);
    return readFile(this.#session.workspace, path, LIMITS.agentSettingsBytes);
  }

  /** With no text, the file goes. */
  put(path: string, text: string | undefined): void {
    if (text !== this.read(path)) this.#changes.set(path, text);
  }

  warn(text: string): void {
    this.#session.emit({ kind: 'warning', text });
  }

  /** Gives the paths that it changed. */
  carryOut(): string[] {
    for (const [path, text] of this.#changes) {
      if (text === undefined) this.#delete(path);
      else writeFile(this.#session.workspace, path, text);
    }
    return [...this.#changes.keys()];
  }

  #delete(path: string): void {
    recordDeed(this.#session.workspace.home, { op: 'delete', path });
    remove(join(this.root, path));
    for (let folder = dirname(path); folder !== '.' && this.#isEmpty(folder); folder = dirname(folder))
      rmdirSync(join(this.root, folder));
  }

  #isEmpty(folder: string): boolean {
    const path = join(this.root, folder);
    return entryAt(path)?.isDirectory() === true && listFolder(path).length === 0;
  }
}
