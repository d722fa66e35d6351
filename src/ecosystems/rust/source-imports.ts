import { posix } from 'node:path';
import type { Import } from '../ecosystem.ts';

const COMMENT = /^[ \t]*\/\*[\s\S]*?\*\/|(?:^|[ \t])\/\/.*/gm;
const MODULE = /((?:#\[[^\]]*\]\s*)*)(?:pub(?:\([^)]*\))?\s+)?\bmod\s+(?:r#)?(\w+)\s*;/g;
const INCLUDED = /\binclude(?:_str|_bytes)?!\s*\(\s*"([^"]+)"/g;

export function findRustImports(path: string, source: string): Import[] {
  if (!path.endsWith('.rs')) return [];
  const code = source.replace(COMMENT, '');
  const folder = posix.dirname(path);
  // A crate's root and a `mod.rs` have their modules beside them, and any other file in a folder of its name.
  const homes = [path.slice(0, -'.rs'.length), folder];
  const modules = [...code.matchAll(MODULE)].map(([, attributes = '', name]) => {
    if (/cfg\((?!test\))/.test(attributes)) return [];
    const named = /path\s*=\s*"([^"]+)"/.exec(attributes)?.[1];
    if (named) return [posix.join(folder, named)];
    return homes.flatMap((home) => [posix.join(home, `${name}.rs`), posix.join(home, `${name}/mod.rs`)]);
  });
  return [...modules, ...[...code.matchAll(INCLUDED)].map(([, name = '']) => [posix.join(folder, name)])];
}
