import { digestOf } from '../../system/digest.ts';
import { listFolder, stampOf } from '../../system/files.ts';

/** Tools keep caches among the packages, which come and go without any install. */
const CACHE_NAME = /^(\.(cache|vite.*|tmp)|__pycache__)$/;

/** Changes when packages are installed in a folder or removed from it. */
export function installStamp(folder: string): string {
  const names = listFolder(folder).flatMap(({ name }) => (CACHE_NAME.test(name) ? [] : name));
  return digestOf(names.map((name) => `${name} ${stampOf(`${folder}/${name}`)}`));
}
