import { dirname, join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod/mini';
import { readText } from '../../os/files.ts';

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
export function projectsUnder(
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
    const referred = projectsUnder(
      references.map((reference) => reference.path),
      dirname(config),
      seen,
    );
    const hasReferences = references.length > 0;
    const isEmpty = (files ?? include)?.length === 0 && !include?.length;
    return hasReferences && isEmpty ? referred : [...referred, { config, hasReferences }];
  });
}
