import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { limitAsync } from 'es-toolkit/promise';
import { codeOf, InputError } from '../../core/errors';
import { withFolderLock } from '../host/locks';
import { isAlive, ownMark, type ProcessMark } from '../host/processes';
import { cacheFolder } from '../host/settings';

const POLL_MS = 20;

function sandboxCeiling(): number {
  const setting = process.env.RATCHET_SANDBOX_SLOTS;
  if (!setting) return Math.max(8, 4 * availableParallelism());
  if (/^[1-9]\d*$/.test(setting)) return Number(setting);
  throw new InputError(`RATCHET_SANDBOX_SLOTS is "${setting}", but must be a whole number above 0`);
}

/** One ceiling on running sandboxes for all of a user's processes on this host. A slot is a link that names its holder. */
export class HostSlots {
  private readonly folder = join(cacheFolder(), 'sandbox-slots');
  private readonly mark = JSON.stringify(ownMark());

  /** Within a process, in the order of asking. Returns the slot's release. */
  readonly take = limitAsync(async (signal: AbortSignal): Promise<() => void> => {
    mkdirSync(this.folder, { recursive: true });
    while (true) {
      signal.throwIfAborted();
      for (let slot = 0; slot < sandboxCeiling(); slot++) {
        const path = join(this.folder, String(slot));
        if (await this.tryToTake(path)) return () => rmSync(path, { force: true });
      }
      await sleep(POLL_MS);
    }
  }, 1);

  private async tryToTake(path: string): Promise<boolean> {
    if (this.isAbandoned(path)) {
      // Under the lock, so that two reapers can't remove a slot that one of them has taken meanwhile.
      await withFolderLock(this.folder, async () => {
        if (this.isAbandoned(path)) await rm(path);
      });
    }
    try {
      symlinkSync(this.mark, path);
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }

  private isAbandoned(path: string): boolean {
    try {
      const holder = readlinkSync(path);
      return holder !== this.mark && !isAlive(JSON.parse(holder) as ProcessMark);
    } catch {
      return false;
    }
  }
}
