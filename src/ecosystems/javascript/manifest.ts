import * as z from 'zod/mini';

const table = z.catch(z.record(z.string(), z.catch(z.string(), '')), {});

const manifestSchema = z.looseObject({
  type: z.catch(z.string(), ''),
  packageManager: z.catch(z.string(), ''),
  scripts: table,
  dependencies: table,
  devDependencies: table,
});
export type Manifest = z.infer<typeof manifestSchema>;

/** The value, or `undefined` if the text is not JSON of this shape. */
export function parseJson<T>(text: string | undefined, schema: z.ZodMiniType<T>): T | undefined {
  try {
    return schema.parse(JSON.parse(text?.trim() ?? ''));
  } catch {
    return undefined;
  }
}

/** A missing or broken package.json reads as empty: the tool that needs it says what is wrong. */
export function parseManifest(text: string | undefined): Manifest {
  return parseJson(text, manifestSchema) ?? manifestSchema.parse({});
}

export function dependenciesOf(manifest: Manifest): string[] {
  return Object.keys({ ...manifest.dependencies, ...manifest.devDependencies });
}
