import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { InputError } from '../../core/errors';
import { listSetting } from '../host/settings';
import { PROVIDERS } from '../models/providers';
import type { Archive } from '../store/archive';
import type { Store } from '../store/store';
import { Pacer } from './pacer';
import { fleetArchive } from './presence';

const KEPT_MS = 30_000;

/**
 * Keeps all workers together under each provider's requests a minute. Time is cut into one tick for each request,
 * and a request goes at the first tick whose key it can create.
 */
export class RateLimits {
  private readonly tickMs = new Map<string, number>();
  private readonly nextTick = new Map<string, number>();
  private readonly pacers = new LRUCache<string, Pacer>({ max: 1000 });
  private readonly archive: Archive;
  private sweptAt = 0;

  constructor(store: Store) {
    this.archive = fleetArchive(store);
    for (const entry of listSetting('RATCHET_RATE_LIMITS')) {
      const [, provider = '', perMinute] = /^(\w+)=([1-9]\d*)$/.exec(entry) ?? [];
      if (!Object.hasOwn(PROVIDERS, provider)) {
        throw new InputError(
          `RATCHET_RATE_LIMITS has "${entry}". Write PROVIDER=REQUESTS_A_MINUTE, for ${Object.keys(PROVIDERS).join(', ')}.`,
        );
      }
      this.tickMs.set(provider, 60_000 / Number(perMinute));
    }
  }

  /** One for each endpoint that has been called lately. */
  pacerOf(endpoint: string): Pacer {
    const pacer = this.pacers.get(endpoint) ?? new Pacer();
    this.pacers.set(endpoint, pacer);
    return pacer;
  }

  async awaitTurn(provider: string, signal: AbortSignal): Promise<void> {
    const tickMs = this.tickMs.get(provider);
    if (tickMs === undefined) return;
    if (Date.now() - this.sweptAt > KEPT_MS) void this.sweep().catch(() => undefined);
    while (true) {
      const tick = Math.max(Math.ceil(Date.now() / tickMs), this.nextTick.get(provider) ?? 0);
      this.nextTick.set(provider, tick + 1);
      const at = Math.round(tick * tickMs);
      if (await this.archive.create(`ticks/${at}.${provider}`, randomUUID()))
        return sleep(Math.max(0, at - Date.now()), undefined, { signal });
    }
  }

  private async sweep(): Promise<void> {
    this.sweptAt = Date.now();
    for (const name of await this.archive.list('ticks')) {
      if (parseInt(name, 10) < this.sweptAt - KEPT_MS) await this.archive.delete(`ticks/${name}`);
    }
  }
}
