/** Names one answer of one of the dashboard's views: in a URL, and in a report. The first page is the default. */
export function viewKey(name: string, query: object): string {
  const given = Object.entries(query).filter(
    ([key, value]) => value !== undefined && !(key === 'page' && value === 1),
  );
  const pairs = given.map(([key, value]) => `${key}=${encodeURIComponent(String(value))}`);
  return `${name}?${pairs.sort().join('&')}`;
}
