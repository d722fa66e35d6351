import { posix } from 'node:path';
import type { Import } from '../ecosystem.ts';
import { foldersToRoot } from '../paths.ts';

const ENDINGS = ['.js', '.ts', '.tsx', '.jsx', '.mjs', '.cjs', '.mts', '.cts', '.json', '.vue', '.d.ts'];
const COMMENT = /^[ \t]*\/\*[\s\S]*?\*\/|(?:^|[ \t])\/\/.*/gm;
const MAY_FAIL =
  /\btry\s*\{[\s\S]*?\}\s*catch\b|\bexists(?:Sync)?\(.*(?:\{\n[^}]*\})?|\bimport\([^)]*\)\s*\.catch\b/g;
const SPECIFIER =
  /(?<!['"`\w])(?:from\s*|import\s*\(?\s*|require(?:\.resolve)?\s*\(\s*)(["'`])([^"'`\n?]+)(?:\?\w+)?\1/g;
/** `@/lib/x`, `~/lib/x`, `$lib/x` and `#lib/x` usually start at a package's folder or its `src`. */
const ALIAS = /^[@~$#]\/?/;

export function findJavascriptImports(path: string, source: string): Import[] {
  if (!/\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(path)) return [];
  const code = source.replace(COMMENT, '').replace(MAY_FAIL, '');
  const roots = foldersToRoot(path).flatMap((folder) => [folder, posix.join(folder, 'src')]);
  return [...code.matchAll(SPECIFIER)].map(([, , name = '']) => {
    if (name.startsWith('.')) return listFiles(posix.join(posix.dirname(path), name));
    const isPackage = /^(?:@[\w.-]+\/)?[\w:.-]+$/.test(name) && !/^@(?:src|lib|app)\//.test(name);
    return isPackage ? [] : roots.flatMap((root) => listFiles(posix.join(root, name.replace(ALIAS, ''))));
  });
}

function listFiles(target: string): string[] {
  const stem = target.replace(/\/$/, '');
  return [
    stem,
    stem.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'),
    stem.replace(/\.js$/, '.tsx'),
    ...ENDINGS.map((ending) => stem + ending),
    ...ENDINGS.map((ending) => posix.join(stem, `index${ending}`)),
  ];
}
