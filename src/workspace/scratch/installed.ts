import { readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { copyVerbatim } from '../../system/copy.ts';
import { digestOf } from '../../system/digest.ts';
import { entryAt, isWithin, listFolder, readText, remove, stampOf } from '../../system/files.ts';
import type { Copy } from './copy.ts';

/** Tools keep caches among the packages, which come and go without any install. */
const CACHE_NAME = /^(\.(cache|vite.*|tmp)|__pycache__)$/;

/** Changes when packages are installed in a folder or removed from it. */
export function installStamp(folder: string): string {
  const names = listFolder(folder).flatMap(({ name }) => (CACHE_NAME.test(name) ? [] : name));
  return digestOf(names.map((name) => `${name} ${stampOf(`${folder}/${name}`)}`));
}

/** Copies a `node_modules` unless the copy has this install already. A link would lead back to the workspace. */
export function copyNodeModules(root: string, copy: Copy, path: string): void {
  const [original, copied] = [join(root, path), join(copy.root, path)];
  const record = join(copy.slot, `installed-${digestOf(path)}`);
  const stamps = (): string => `${installStamp(original)} ${installStamp(copied)}`;
  if (entryAt(copied) && readText(record) === stamps()) return;

  remove(record);
  remove(copied);
  copyVerbatim(`${original}/.`, copied);
  for (const link of linkedPackages(copied)) {
    const text = readlinkSync(join(copied, link));
    const target = resolve(dirname(join(original, link)), text);
    if (isWithin(root, target) && !isAbsolute(text)) continue;
    remove(join(copied, link));
    symlinkSync(
      isWithin(root, target) ? join(copy.root, relative(root, target)) : target,
      join(copied, link),
    );
  }
  writeFileSync(record, stamps());
}

function linkedPackages(folder: string, scope = ''): string[] {
  return listFolder(join(folder, scope)).flatMap((entry) => {
    if (entry.isSymbolicLink()) return join(scope, entry.name);
    return !scope && /^(@|\.bin$)/.test(entry.name) ? linkedPackages(folder, entry.name) : [];
  });
}
