import { dirname, join, relative } from 'node:path';
import type { Change } from '../../repo/trees.ts';
import { splitInput } from './attribute.ts';
import type { Recording } from './recording.ts';

/**
 * The parts that could have gone otherwise without these changes, or `undefined` if all of the run could have.
 * A run that reads the same does the same, so the others' results hold for both trees.
 */
export function findAffectedParts(
  recording: Recording,
  root: string,
  changes: readonly Change[],
): string[] | undefined {
  const named = (places: readonly number[]): Set<string | undefined> =>
    new Set(places.map((place) => recording.states[place]?.[0]));
  const shared = named(recording.shared);
  const parts = recording.parts.map(([name, places]) => ({ name, inputs: named(places) }));
  const affected = new Set<string>();
  for (const change of changes) {
    const path = join(root, change.path);
    const [content, ...others] = inputsChangedBy(change, root, path);
    const readers = parts.filter(({ inputs }) => inputs.has(content));
    // A runner lists every folder to find its files, and a new one is of concern to those that load it.
    const isNewModule = change.before === undefined && readers.length > 0;
    if (shared.has(content) || (!isNewModule && others.some((input) => shared.has(input)))) return undefined;
    for (const { name, inputs } of parts)
      if (inputs.has(content) || others.some((input) => inputs.has(input))) affected.add(name);
  }
  return [...affected];
}

/** Whether it read a file of the project that is not in the tree, such as a build that another tree would make anew. */
export function readsBuildOutput(
  { states, writes }: Recording,
  root: string,
  inTree: ReadonlySet<string>,
): boolean {
  const own = new Set(writes);
  return states.some(([input, , digest]) => {
    const [, path] = splitInput(input);
    return (
      digest !== undefined &&
      !own.has(path) &&
      !inTree.has(relative(root, path)) &&
      !/\/\.env[^/]*$/.test(path)
    );
  });
}

function inputsChangedBy({ before, after }: Change, root: string, path: string): string[] {
  if (before?.mode === after?.mode) return [`content:${path}`];
  const inputs = [`content:${path}`, `kind:${path}`];
  for (let folder = dirname(path); folder.length >= root.length; folder = dirname(folder))
    inputs.push(`entries:${folder}`);
  return inputs;
}
