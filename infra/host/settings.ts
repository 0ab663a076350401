/** The first of these environment variables that is set. An empty one counts as unset. */
export function setting(...names: string[]): string | undefined {
  return names.map((name) => process.env[name]).find(Boolean);
}
