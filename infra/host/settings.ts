import { homedir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../../core/errors';

/** The first of these environment variables that is set. An empty one counts as unset. */
export function setting(...names: string[]): string | undefined {
  return names.map((name) => process.env[name]).find(Boolean);
}

export function listSetting(name: string): string[] {
  return (setting(name)?.split(',') ?? []).map((entry) => entry.trim()).filter(Boolean);
}

export function isDebugging(): boolean {
  const level = setting('RATCHET_LOG') ?? 'info';
  if (level !== 'info' && level !== 'debug')
    throw new InputError(`RATCHET_LOG is "${level}", but must be info or debug`);
  return level === 'debug';
}

/** What all of a user's homes on this machine share. */
export function cacheFolder(): string {
  return setting('RATCHET_CACHE') ?? join(setting('XDG_CACHE_HOME') ?? join(homedir(), '.cache'), 'ratchet');
}
