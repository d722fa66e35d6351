import { resolve } from 'node:path';
import { type Evidence, evidenceOfPasses } from '../model/evidence/evidence.ts';
import { mergeParts, type Part, partOf } from '../model/evidence/merge.ts';
import { LIMITS, sizeText } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { parseJson } from '../store/stored.ts';
import { entryAt, readText } from '../system/files.ts';

/** Needs only the files: no checkout, and no data home. */
export function merge(cwd: string, [first, ...rest]: readonly [string, ...string[]]): Evidence {
  const parts = [readPart(cwd, first), ...rest.map((file) => readPart(cwd, file))] as const;
  const pass = mergeParts(parts, new Date().toISOString());
  const evidence = evidenceOfPasses([pass], { tree: pass.tree, accepted: new Set() });
  return { ...evidence, unit: parts[0].unit, goal: 'The merged gates' };
}

function readPart(cwd: string, file: string): Part {
  const path = resolve(cwd, file);
  if ((entryAt(path)?.size ?? 0) > LIMITS.reportBytes) {
    throw new Refusal(
      `${file} is over the limit of ${sizeText(LIMITS.reportBytes)}`,
      'name only the JSON of each check',
    );
  }
  const text = readText(path);
  if (text === undefined)
    throw new Refusal(`there is no file ${file}`, 'see whether the job that writes it has run');
  return partOf(file, parseJson(text.trim()));
}
