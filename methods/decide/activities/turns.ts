import { setImmediate } from 'node:timers/promises';
import { limitAsync } from 'es-toolkit/promise';

/** A search is all computing. However many steps have one, the event loop turns between them, so heartbeats get out. */
export const inTurn = limitAsync(<T>(compute: () => T): Promise<T> => setImmediate().then(compute), 1);
