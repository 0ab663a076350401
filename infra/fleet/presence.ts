// Workers announce themselves in the store. Temporal lists only pollers, and a worker whose slots are full doesn't poll.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { sum } from 'es-toolkit/math';
import { Archive } from '../store/archive';
import { numbered } from '../store/sequence';
import type { Store } from '../store/store';
import { slotsWanted, type Wants } from './demand';

export interface Presence {
  control: boolean;
  slots: number;
  /** The folders whose modules it will load. */
  modules: string[];
  wants?: Wants;
  /** The runs of which it has a paid step under way, by their workflows' ids. The first release didn't say. */
  paying?: string[];
}

export interface Fleet extends Omit<Presence, 'wants' | 'paying'> {
  workers: number;
  /** The slots that running runs could use. What exceeds `slots` is the depth of the queue. */
  wanted: number;
}

const FOLDER = 'workers';
const RENEW_EVERY_MS = 4000;
/** Workers' and clients' clocks have to agree to well within this. */
const GONE_AFTER_SECONDS = 15;
const FORGOTTEN_AFTER_SECONDS = 600;

/** What belongs to no tenant. A tenant's name can't hold an "@". */
export function fleetArchive(store: Store): Archive {
  return new Archive(store, '@fleet');
}

function now(): number {
  return Math.floor(Date.now() / 1000);
}

/** Returns the function that takes the announcement back. `onRenewal` hears whether the store could be reached. */
export async function announcePresence(
  store: Store,
  presence: () => Presence,
  onRenewal: (reached: boolean) => void,
): Promise<() => Promise<void>> {
  const archive = fleetArchive(store);
  const id = randomUUID();
  let key: string | undefined;
  const renew = async (): Promise<void> => {
    const old = key;
    const next = `${FOLDER}/${numbered(now())}.${id}`;
    await archive.create(next, presence());
    key = next;
    if (old !== undefined && old !== next) await archive.delete(old);
  };
  let renewing = renew();
  await renewing;
  const timer = setInterval(() => {
    renewing = renewing.then(renew).then(
      () => onRenewal(true),
      () => onRenewal(false),
    );
  }, RENEW_EVERY_MS);
  return async () => {
    clearInterval(timer);
    await renewing.then(() => archive.delete(key ?? '')).catch(() => undefined);
  };
}

async function readPresences(store: Store): Promise<Presence[]> {
  const archive = fleetArchive(store);
  const live = new Map<string, Presence>();
  for (const name of await archive.list(FOLDER)) {
    const age = now() - parseInt(name, 10);
    const [, id = ''] = name.split('.');
    if (age > FORGOTTEN_AFTER_SECONDS) await archive.delete(`${FOLDER}/${name}`);
    if (age > GONE_AFTER_SECONDS) continue;
    const presence = await archive.read<Presence>(`${FOLDER}/${name}`);
    // It was renewed between the listing and the reading.
    if (presence === undefined) return readPresences(store);
    live.set(id, presence);
  }
  return [...live.values()];
}

/** For a run that dispatches nothing just now: waits until no worker is still paying for a step of its lost workflow. */
export async function awaitStraySteps(store: Store, run: string, signal: AbortSignal): Promise<void> {
  const mayPay = ({ paying, slots }: Presence): boolean => paying?.includes(run) ?? slots > 0;
  // What a worker says is as old as its last renewal.
  await sleep(1.25 * RENEW_EVERY_MS, undefined, { signal });
  while ((await readPresences(store)).some(mayPay)) await sleep(RENEW_EVERY_MS / 4, undefined, { signal });
}

export async function readFleet(store: Store): Promise<Fleet> {
  const workers = await readPresences(store);
  const modules = (workers[0]?.modules ?? []).filter((folder) =>
    workers.every((worker) => worker.modules.includes(folder)),
  );
  return {
    workers: workers.length,
    control: workers.some(({ control }) => control),
    slots: sum(workers.map(({ slots }) => slots)),
    modules,
    wanted: slotsWanted(workers.map(({ wants = {} }) => wants)),
  };
}
