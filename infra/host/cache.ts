import { homedir } from 'node:os';
import { join } from 'node:path';

/** What all of a user's homes on this machine share. */
export function cacheFolder(): string {
  return (
    process.env.RATCHET_CACHE ?? join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'ratchet')
  );
}
