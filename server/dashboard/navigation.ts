// The page's place is in the URL's fragment, so that it works in a report on disk too.
import { useEffect, useState } from 'preact/hooks';

export interface Place {
  path: string[];
  query: Partial<Record<string, string>>;
}

type Query = Record<string, string | number | undefined>;

export function link(path: string[], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) =>
    value === undefined ? [] : [[key, String(value)]],
  );
  const search = new URLSearchParams(given).toString();
  return `#/${path.join('/')}${search && `?${search}`}`;
}

/** A path holds only names, which need no escaping. */
function currentPlace(): Place {
  const [, path = '', search = ''] = /^#?\/?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  return { path: path.split('/').filter(Boolean), query: Object.fromEntries(new URLSearchParams(search)) };
}

export function linkHere(changes: Query): string {
  const { path, query } = currentPlace();
  return link(path, { ...query, ...changes });
}

/** For a selection, which the back button shouldn't have to undo step by step. */
export function select(changes: Query): void {
  location.replace(linkHere(changes));
}

export function usePlace(): Place {
  const [place, setPlace] = useState(currentPlace);
  useEffect(() => {
    const update = (): void => setPlace(currentPlace());
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return place;
}

export function numberIn(text: string | undefined): number | undefined {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : undefined;
}
