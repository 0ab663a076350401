import { mkdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Client } from '@temporalio/client';
import type { Budget } from '../core/config/schema';
import { codeOf, InputError, messageOf } from '../core/errors';
import { DEFAULT_TENANT, NAME_PATTERN, NAME_RULE } from '../core/names';
import type { RunSpec } from '../core/run/spec';
import { refusingHalfRestored } from '../infra/backup/restore-marker';
import { printNotice } from '../infra/host/notices';
import { setting } from '../infra/host/settings';
import { Archive } from '../infra/store/archive';
import { openStore } from '../infra/store/open-store';
import type { Store } from '../infra/store/store';

export interface RatchetOptions {
  /** The folder for all embedded state. Default: `RATCHET_HOME`, or `./.ratchet`. */
  home?: string;
  /** The store's URL. Default: `RATCHET_STORE`, or a folder in the home. */
  store?: string;
  /** Hears of slow one-off steps, such as fetching the Temporal CLI. Default: a line on stderr. */
  onNotice?: (notice: string) => void;
  /** Whose part of the store to use. Default: `RATCHET_TENANT`, or `default`. */
  tenant?: string;
  /** @internal The API server's, which is made for each request. */
  environment?: Environment;
}

export interface Environment {
  home: string;
  store: Store;
  archive: Archive;
  say: (notice: string) => void;
  /** @internal A connection that outlives any one request. */
  client?: Client;
  /** The cluster is the home's own Temporal server, so the home's embedded runs can be reached too. */
  ownsHome?: boolean;
  /** Throws if a run may not have this budget. */
  admit?: (run: RunSpec, budget: Budget) => Promise<void>;
}

export type Site = Pick<Environment, 'home' | 'store' | 'say'>;

export function environmentOf(options: RatchetOptions): Environment {
  if (options.environment) return options.environment;
  const tenant = options.tenant ?? setting('RATCHET_TENANT') ?? DEFAULT_TENANT;
  if (!NAME_PATTERN.test(tenant)) throw new InputError(`"${tenant}" is not a valid tenant: ${NAME_RULE}`);
  const site = siteOf(options);
  const store = refusingHalfRestored(site.store);
  return { ...site, store, archive: new Archive(store, tenant) };
}

/** The home and the store of all tenants, as they are: even a store that is only half restored. */
export function siteOf(options: RatchetOptions): Site {
  const home = resolve(options.home ?? setting('RATCHET_HOME') ?? '.ratchet');
  const store = openStore(options.store ?? setting('RATCHET_STORE'), home);
  return { home, store, say: options.onNotice ?? printNotice };
}

/** The home holds users' data and replies, so a new one is its owner's alone, and keeps itself out of git. */
export function createHome({ home }: Pick<Environment, 'home'>): void {
  try {
    if (mkdirSync(home, { recursive: true, mode: 0o700 }) !== undefined)
      writeFileSync(join(home, '.gitignore'), '*\n');
  } catch (error) {
    throw new InputError(
      `the home ${home} can't be created (${codeOf(error) ?? messageOf(error)}). Set RATCHET_HOME to a writable folder.`,
    );
  }
}
