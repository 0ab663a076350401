import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { DataOf, QueryOf, ViewName } from '../../client/views/views';
import { viewKey } from '../../core/view-key';
import { fetchView, report, RequestError } from './connection';

export interface Loaded<Data> {
  data?: Data;
  error?: RequestError;
  /** `data` is still that of the query before. */
  isStale: boolean;
}

const POLL_MS = 1500;
/** A view that is slow to read rests this many times as long, so that a large run's page doesn't keep its server busy. */
const REST = 10;
const REFRESH = 'ratchet-refresh';

/** Whether what is shown inside can still change. */
export const IsLive = createContext(true);

export function refreshViews(): void {
  dispatchEvent(new Event(REFRESH));
}

/** Asks again and again while its subject is live, or the server is away, and the page can be seen. */
export function useView<Name extends ViewName>(
  name: Name,
  query: QueryOf<Name>,
  isFinal?: (data: DataOf<Name>) => boolean,
): Loaded<DataOf<Name>> {
  const key = viewKey(name, query);
  const isLive = useContext(IsLive) && report === null;
  const [loaded, setLoaded] = useState<{ key?: string; data?: DataOf<Name>; error?: RequestError }>({});

  useEffect(() => {
    let timer: number | undefined;
    let latest = 0;
    const again = (ms = POLL_MS): void => {
      timer = window.setTimeout(() => (document.hidden ? again() : void load()), ms);
    };
    const load = async (): Promise<void> => {
      clearTimeout(timer);
      const mine = ++latest;
      const began = performance.now();
      try {
        const data = await fetchView(name, query);
        if (mine !== latest) return;
        setLoaded({ key, data });
        if (isLive && !isFinal?.(data)) again(Math.max(POLL_MS, REST * (performance.now() - began)));
      } catch (cause) {
        if (mine !== latest) return;
        const error = cause instanceof RequestError ? cause : new RequestError(String(cause), 0);
        const mayPass = error.status === 0 || error.status === 429 || error.status >= 500;
        setLoaded((old) => ({ key, error, data: mayPass && old.key === key ? old.data : undefined }));
        if (mayPass) again();
      }
    };
    const reload = (): void => void load();
    reload();
    addEventListener(REFRESH, reload);
    return () => {
      latest++;
      clearTimeout(timer);
      removeEventListener(REFRESH, reload);
    };
  }, [key, isLive]);

  return {
    data: loaded.data,
    error: loaded.key === key ? loaded.error : undefined,
    isStale: loaded.key !== key,
  };
}
