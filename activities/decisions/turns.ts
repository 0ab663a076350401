import { setImmediate } from 'node:timers/promises';

let latest: Promise<unknown> = Promise.resolve();

/** A search is all computing. However many steps have one, the event loop turns between them, so heartbeats get out. */
export function inTurn<T>(compute: () => T): Promise<T> {
  const result = latest.then(() => setImmediate()).then(compute);
  latest = result.catch(() => undefined);
  return result;
}
