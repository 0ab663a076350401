import { setTimeout as sleep } from 'node:timers/promises';
import type { Hash } from '../../core/names';
import type { Archive } from '../store/archive';

const RENEW_EVERY_MS = 3000;
/** By the waiter's own clock, so that workers' clocks needn't agree. */
const ABANDONED_AFTER_MS = 10_000;

/**
 * Single flight across workers. A claim is a run of numbered keys: its holder adds one now and then, and
 * whoever adds the next one to a run that has stopped growing takes it over. It only saves money: were two
 * workers to go ahead together, the journal would still keep one reply.
 */
export class Claim {
  private length = 0;
  private holder: string | undefined;
  private changedAt = Date.now();
  private renewing: NodeJS.Timeout | undefined;

  constructor(
    private readonly archive: Archive,
    private readonly id: Hash,
    private readonly payer: string,
  ) {}

  /** True once the claim is ours. False after a short wait, in which the holder may have finished. */
  async tryToTake(): Promise<boolean> {
    const mayTake =
      this.length === 0 || this.holder === this.payer || Date.now() - this.changedAt > ABANDONED_AFTER_MS;
    if (mayTake && (await this.archive.create(this.key(this.length + 1), this.payer))) {
      this.length++;
      this.renewing = setInterval(() => void this.renew(), RENEW_EVERY_MS);
      return true;
    }
    if (this.length > 0 && (await this.archive.read(this.key(1))) === undefined) this.length = 0;
    const before = this.length;
    for (let next; (next = await this.archive.read<string>(this.key(this.length + 1))) !== undefined;) {
      this.length++;
      this.holder = next;
      this.changedAt = Date.now();
    }
    if (this.length === before && this.length > 0) await sleep(50);
    return false;
  }

  async release(): Promise<void> {
    if (this.renewing === undefined) return;
    clearInterval(this.renewing);
    // A claim that can't be removed merely expires.
    for (let number = this.length; number > 0; number--)
      await this.archive.delete(this.key(number)).catch(() => undefined);
  }

  private async renew(): Promise<void> {
    await this.archive.create(this.key(++this.length), this.payer).catch(() => this.length--);
  }

  private key(number: number): string {
    return `claims/${this.id}.${number}`;
  }
}
