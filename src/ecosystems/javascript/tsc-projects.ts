import { realpathSync, symlinkSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import { copyFile, exists, inNewFolder, isWithin, listFolder, readText } from '../../os/files.ts';

const configSchema = z.object({
  files: z.optional(z.array(z.string())),
  include: z.optional(z.array(z.string())),
  references: z.optional(z.array(z.object({ path: z.string() }))),
});

interface TypeScriptProject {
  config: string;
  hasReferences: boolean;
}

/** These projects and all that they refer to, less the configs that hold nothing but references. */
export function listProjects(
  paths: readonly string[],
  from: string,
  seen = new Set<string>(),
): TypeScriptProject[] {
  return paths.flatMap((path) => {
    const config = path.endsWith('.json') ? resolve(from, path) : join(resolve(from, path), 'tsconfig.json');
    if (seen.has(config)) return [];
    seen.add(config);
    const {
      files,
      include,
      references = [],
    } = configSchema.safeParse(parse(readText(config) ?? '')).data ?? {};
    const referred = listProjects(
      references.map((reference) => reference.path),
      dirname(config),
      seen,
    );
    const hasReferences = references.length > 0;
    const isEmpty = (files ?? include)?.length === 0 && !include?.length;
    return hasReferences && isEmpty ? referred : [...referred, { config, hasReferences }];
  });
}

const COMPILER_INPUT = /\.(?:[cm]?[jt]sx?|json)$/;
const NO_SOURCES = /^(?:\.git|\.b3ubot|\.?venv)$/;

/** Copies what a compiler reads. Installed packages are linked, and the workspace's own lead to the copy. */
export function copySources(root: string, copy: string): void {
  const realRoot = realpathSync(root);

  function link(path: string): void {
    if (!exists(join(root, path))) return;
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
      else if (COMPILER_INPUT.test(path)) copyFile(join(root, path), join(copy, path));
    }
  }

  copyFolder('.');
}
