import { UsageError } from '../../core/errors.ts';
import { listSome } from '../../core/text.ts';

export interface Dependant {
  unit: string;
  after: readonly string[];
}

/** The names in an After cell, or in the words of `--after`. */
export function parseAfter(text = ''): string[] {
  return [...new Set(text.split(/[\s,]+/).filter((name) => !/^[-–—]?$/.test(name)))];
}

/** Refuses an unknown dependency or a cycle. Gives the units with each name spelled as its unit spells it. */
export function resolveDependencies<T extends Dependant>(
  units: readonly T[],
  others: readonly string[],
  next: string,
): T[] {
  const known = [...others, ...units.map(({ unit }) => unit)];
  const spelling = new Map(known.map((name) => [name.toLowerCase(), name]));
  const resolved = units.map((each) => ({
    ...each,
    after: each.after.map((name) => {
      const found = spelling.get(name.toLowerCase());
      if (found !== undefined) return found;
      throw new UsageError(
        `${each.unit} comes after ${name}, and there is no such unit. The units are: ${listSome(known, 10)}`,
        next,
      );
    }),
  }));

  const edges = new Map(resolved.map(({ unit, after }) => [unit, after]));
  const cleared = new Set<string>();
  function visit(unit: string, path: readonly string[]): void {
    if (cleared.has(unit)) return;
    if (path.includes(unit)) {
      const cycle = [...path.slice(path.indexOf(unit)), unit].join(' after ');
      throw new UsageError(`the dependencies run in a cycle: ${cycle}`, next);
    }
    for (const earlier of edges.get(unit) ?? []) visit(earlier, [...path, unit]);
    cleared.add(unit);
  }
  for (const { unit } of resolved) visit(unit, []);
  return resolved;
}

export function describeItem({ unit, goal, after }: Dependant & { goal: string }): string {
  return `${unit}  ${goal}${after.length > 0 ? `  (after ${after.join(', ')})` : ''}`;
}
