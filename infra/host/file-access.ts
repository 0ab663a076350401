// Every file that planning a run reads passes through here, so that a client can tell what to upload, and a server
// can keep a config to what was uploaded.
import { AsyncLocalStorage } from 'node:async_hooks';

const watcher = new AsyncLocalStorage<(path: string) => void>();

/** `onRead` may throw to refuse a file. */
export function watchingReads<T>(onRead: (path: string) => void, work: () => Promise<T>): Promise<T> {
  return watcher.run(onRead, work);
}

export function aboutToRead(path: string): void {
  watcher.getStore()?.(path);
}

/** True while an upload is planned. Code that the config names must not be loaded then. */
export function readsAreWatched(): boolean {
  return watcher.getStore() !== undefined;
}
