/** As `map`, with each call awaited before the next starts. */
export async function mapInTurn<T, R>(items: Iterable<T>, transform: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (const item of items) results.push(await transform(item));
  return results;
}
