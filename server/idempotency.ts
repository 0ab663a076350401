import { randomUUID } from 'node:crypto';
import { hashValue, type Tenants } from '../client/tenancy/tenants';
import type { Caller } from './callers';
import { HttpError } from './errors';

/** A request that began longer ago than this has died with its server, and may be made again. */
const ABANDONED_AFTER_MS = 15 * 60_000;

/** Runs `work` once for a key, on whichever server. A failure is not kept, so that the request can be tried again. */
export async function once(
  tenants: Tenants,
  caller: Caller,
  key: string,
  request: unknown,
  work: () => Promise<unknown>,
): Promise<unknown> {
  const { archive } = tenants.environmentFor(caller.tenant);
  const place = `requests/${hashValue([caller.name, key])}`;
  const claim = { request: hashValue(request), at: Date.now(), id: randomUUID() };
  const first = await archive.createOrAdopt(place, claim);
  if (first.request !== claim.request)
    throw new HttpError(422, 'this Idempotency-Key was used for another request');
  if (first.id !== claim.id) {
    const stored = await archive.read<{ reply: unknown }>(`${place}.reply`);
    if (stored) return stored.reply;
    if (claim.at - first.at < ABANDONED_AFTER_MS)
      throw new HttpError(409, 'the request with this Idempotency-Key is still being carried out');
  }
  const reply = await work().catch(async (error: unknown) => {
    await archive.delete(place);
    throw error;
  });
  return (await archive.createOrAdopt(`${place}.reply`, { reply })).reply;
}
