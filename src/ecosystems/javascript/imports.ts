import { dirname, join, normalize } from 'node:path';
import { readStats, readText } from '../../os/files.ts';
import { readManifest } from './project.ts';

export const SCRIPT_FILE = /\.(?:[cm]?[jt]sx?|vue|svelte|sh)$/;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '.tsx', '.jsx', '.mts', '/index.js', '/index.ts'];
const QUOTED = /(["'`])(?:\$\{\w+\}\/)?([\w@#./-]{1,200})\1/g;
const IMPORTED = /(?:\b(?:from|import|require|resolve)\s*\(?\s*)["'`]((?:@[\w.-]+\/)?[\w.-]+)/g;

/**
 * The files and folders that these files may load or start, from the root, as their text tells: by a path in
 * quotes, or by the name of one of the `packages`, which are given as folders by name.
 */
export function traceImports(
  root: string,
  starts: readonly string[],
  packages: ReadonlyMap<string, string>,
): Set<string> {
  const reached = new Set<string>();
  const folders = [...packages.values()].sort((a, b) => b.length - a.length);
  const isFile = (path: string): boolean => readStats(join(root, path))?.isFile() === true;

  function reach(target: string): void {
    const path = normalize(target).replace(/(?<=.)\/$/, '');
    if (path.startsWith('..') || path.includes('node_modules')) return;
    const file = [...ENDINGS.map((ending) => path + ending), path.replace(/js$/, 'ts')].find(isFile);
    if (file ?? readStats(join(root, path))) reached.add(file ?? path);
  }

  function reachPackage(folder: string): void {
    const { main = 'index', module, bin, exports } = readManifest(join(root, folder));
    for (const [, , path = ''] of JSON.stringify([main, module, bin, exports])
      .replace(/\*[^"]*/g, '')
      .matchAll(QUOTED))
      if (!/\.d\.[cm]?ts$/.test(path)) reach(join(folder, path));
  }

  for (const start of starts) reach(start);
  for (const file of reached) {
    if (!SCRIPT_FILE.test(file) || !isFile(file)) continue;
    const text = readText(join(root, file)) ?? '';
    const own = folders.find((folder) => file.startsWith(`${folder}/`)) ?? '.';
    const paths = file.endsWith('.sh')
      ? (text.match(/[\w./-]+/g) ?? [])
      : [...text.matchAll(QUOTED)].map(([, , path = '']) => path);
    for (const path of new Set(paths)) {
      const beside = join(dirname(file), path).replace(/\/$/, '');
      if (path.startsWith('.') && folders.includes(beside) && isImported(text, path)) reachPackage(beside);
      if (path.startsWith('#'))
        for (const [, , target = ''] of JSON.stringify(readManifest(join(root, own)).imports ?? '')
          .replace(/\*[^"]*/g, '')
          .matchAll(QUOTED))
          reach(join(own, target));
      reach(beside);
      reach(join(own, path));
    }
    for (const [, name = ''] of text.matchAll(IMPORTED)) {
      const folder = packages.get(name);
      if (folder === undefined) continue;
      reachPackage(folder);
      for (const path of paths) if (path.startsWith(`${name}/`)) reach(join(folder, path.slice(name.length)));
    }
  }
  return reached;
}

function isImported(text: string, path: string): boolean {
  return new RegExp(`\\b(?:from|import|require)\\s*\\(?\\s*["'\`]${path.replaceAll('.', '\\.')}["'\`]`).test(
    text,
  );
}
