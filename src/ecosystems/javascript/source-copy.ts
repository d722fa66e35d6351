import { copyFileSync, existsSync, realpathSync, symlinkSync } from 'node:fs';
import { join, relative } from 'node:path';
import { inNewFolder, isWithin, listFolder } from '../../os/files.ts';

const COMPILER_INPUT = /\.(?:[cm]?[jt]sx?|json)$/;
const NO_SOURCES = /^(?:\.git|\.b3ubot|\.?venv)$/;

/** Copies what a compiler reads. Installed packages are linked, and the workspace's own lead to the copy. */
export function copySources(root: string, copy: string): void {
  const realRoot = realpathSync(root);

  function link(path: string): void {
    if (!existsSync(join(root, path))) return;
    const target = realpathSync(join(root, path));
    const own = relative(realRoot, target);
    const isOwn = isWithin(realRoot, target) && !own.includes('node_modules');
    symlinkSync(isOwn ? join(copy, own) : target, inNewFolder(join(copy, path)));
  }

  function linkPackages(folder: string): void {
    // Builds keep their state in hidden folders here, such as `.tmp` and `.cache`.
    for (const { name } of listFolder(join(root, folder)).filter(({ name }) => !name.startsWith('.')))
      (name.startsWith('@') ? linkPackages : link)(join(folder, name));
  }

  function copyFolder(folder: string): void {
    for (const entry of listFolder(join(root, folder))) {
      const path = join(folder, entry.name);
      if (NO_SOURCES.test(entry.name)) continue;
      if (entry.name === 'node_modules') linkPackages(path);
      else if (entry.isSymbolicLink()) link(path);
      else if (entry.isDirectory()) copyFolder(path);
      else if (COMPILER_INPUT.test(path)) copyFileSync(join(root, path), inNewFolder(join(copy, path)));
    }
  }

  copyFolder('.');
}
