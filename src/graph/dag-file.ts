import { parse, stringify } from 'yaml';
import * as z from 'zod/mini';
import { type Dag, dagSchema } from '../core/dag.ts';
import { readPackageFile } from '../os/files.ts';

/** Canonical YAML: the keys stand in the schema's order, and no line is folded. */
export function printDag(dag: Dag): string {
  return stringify(dagSchema.parse(dag), { lineWidth: 0, blockQuote: false, aliasDuplicateObjects: false });
}

export function parseDag(text: string): Dag {
  return dagSchema.parse(parse(text));
}

/** The format's schema, for editors and other programs. */
export function dagJsonSchema(): object {
  return { title: 'A b3ubot .dag file', ...z.toJSONSchema(dagSchema, { target: 'draft-7' }) };
}

export function dagFromTemplate(kind: 'execution' | 'review', unit: string): Dag {
  return { ...parseDag(readPackageFile(`dag/${kind}.dag`)), unit, version: 1 };
}
