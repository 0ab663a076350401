import { chunk } from 'es-toolkit/array';

const AT_ONCE = 32;

/** A few at a time, since each request to a store in the cloud takes milliseconds. */
export async function readEach<Item, Result>(
  items: readonly Item[],
  read: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (const batch of chunk(items, AT_ONCE)) results.push(...(await Promise.all(batch.map(read))));
  return results;
}
