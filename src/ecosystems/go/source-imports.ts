import { posix } from 'node:path';
import { isUnder } from '../../core/paths.ts';
import type { Import, Surroundings } from '../ecosystem.ts';
import { foldersToRoot } from '../paths.ts';

const COMMENT_OR_STRING = /\/\/.*|\/\*[\s\S]*?\*\/|"(?:\\.|[^"\\\n])*"|`[^`]*`/g;
const IMPORTS = /^import\s*(?:\([^)]*\)|.*)/gm;
const DECLARED = /^(?:func|type|var|const) (\w+)|^(?:type|var|const) \(([\s\S]*?)^\)/gm;

/** Go imports folders, so a file is needed where a name that it declares is used. */
export function findGoImports(path: string, source: string, { read, ignored }: Surroundings): Import[] {
  if (!path.endsWith('.go')) return [];
  const own = posix.dirname(path);
  const top = foldersToRoot(path).find((folder) => read(posix.join(folder, 'go.mod')) !== undefined) ?? '.';
  const module = /^module\s+"?([^\s"]+)/m.exec(read(posix.join(top, 'go.mod')) ?? '')?.[1];
  const imported = [...(source.match(IMPORTS) ?? []).join('\n').matchAll(/"([^"]+)"/g)].flatMap(
    ([, name = '']) =>
      module && isUnder(module, name) ? posix.join(top, `.${name.slice(module.length)}`) : [],
  );
  const code = source.replace(COMMENT_OR_STRING, '');
  const bound = new Set([...listDeclared(code), ...(code.match(/\w+(?=(?:, \w+)* :=)/g) ?? [])]);
  const bare = new Set(code.match(/(?<![\w.])\w+/g)?.filter((name) => !bound.has(name)));
  const qualified = new Set(code.match(/(?<=\.)[A-Z]\w*/g));

  const needed = ignored.filter((file) => {
    const folder = posix.dirname(file);
    const used = folder === own ? bare : imported.includes(folder) ? qualified : undefined;
    const text = used && file.endsWith('.go') && file !== path ? (read(file) ?? '') : '';
    return (
      !/^\/\/go:build /m.test(text) &&
      listDeclared(text.replace(COMMENT_OR_STRING, '')).some((name) => used?.has(name))
    );
  });
  const embedded = [...source.matchAll(/^\/\/go:embed (.*)/gm)].flatMap(([, names = '']) =>
    names.split(/\s+/).map((name) => posix.join(own, name.replaceAll('"', ''))),
  );
  return [...needed, ...embedded].map((file) => [file]);
}

function listDeclared(code: string): string[] {
  return [...code.matchAll(DECLARED)]
    .flatMap(([, name, group = '']) => name ?? group.match(/(?<=^\t)\w+/gm) ?? [])
    .filter((name) => !/^(?:_|main|init)$/.test(name));
}
