/** As `map`, with each call awaited before the next starts. */
export async function mapInTurn<T, R>(items: Iterable<T>, transform: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await transform(item));
  return results;
}

/** The keys that only one of two maps has, or that they give different values. */
export function changedKeys<K, V>(before: ReadonlyMap<K, V>, after: ReadonlyMap<K, V>): K[] {
  return [...new Set([...before.keys(), ...after.keys()])].filter(
    (key) => before.get(key) !== after.get(key),
  );
}
