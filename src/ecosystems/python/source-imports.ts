import { posix } from 'node:path';
import type { Import } from '../ecosystem.ts';
import { foldersToRoot } from '../paths.ts';

const COMMENT = /("{3}|'{3})[\s\S]*?\1|(?:^|[ \t])#.*/gm;
const MAY_FAIL =
  /^([ \t]*)(?:try:|with .*suppress\(|if .*(?:exists|is_?file|find_spec)\().*\n(?:\1[ \t].*\n|\s*?\n)*/gm;
const IMPORT = /^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|.*)/gm;

export function findPythonImports(path: string, source: string): Import[] {
  if (!/\.pyi?$/.test(path)) return [];
  const code = `${source}\n`
    .replace(/\r|\\\r?\n/g, '')
    .replace(COMMENT, '')
    .replace(MAY_FAIL, '');
  const folders = foldersToRoot(path);
  const searchPath = folders.flatMap((folder) => [folder, posix.join(folder, 'src')]);
  return [...code.matchAll(IMPORT)].flatMap(([, dots = '', from = '', list = '']) => {
    const roots = dots ? folders.slice(dots.length - 1, dots.length) : searchPath;
    const names = list.split(',').flatMap((item) => /[\w.]+/.exec(item) ?? []);
    // Each package on the way is loaded too, and a name after `import` may be a module.
    const modules = (names.length > 0 ? names : ['']).flatMap((name) => {
      const parts = `${from}.${name}`.split('.').filter(Boolean);
      return parts.map((_, at) => parts.slice(0, at + 1).join('/'));
    });
    return [...new Set(modules)].map((module) =>
      roots.flatMap((root) => [posix.join(root, module, '__init__.py'), posix.join(root, `${module}.py`)]),
    );
  });
}
