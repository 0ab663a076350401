// Finds an endpoint's rate limit from its refusals, and shares it among runs. As in TCP, those who share a limit need not
// talk: each slows to what it was let through, and then speeds up until it is refused again.
import { required } from '../../core/errors';

export interface Sent {
  at: number;
  isRefused?: boolean;
}

/** Right after a refusal the pace is this share of what got through. It is back there after `RECOVERY_MS`, and then soon far above. */
const BACK_OFF = 0.9;
const RECOVERY_MS = 4000;
/** A rate is measured over at least this many requests and this long, from the last minute or two. */
const FEWEST_IN_MEASURE = 10;
const SHORTEST_MEASURE_MS = 2000;
const WINDOW_MS = 60_000;
/** A wait is assumed to be this long if the refusal names none. */
const USUAL_WAIT_MS = 1000;
/** This many refusals in a row mean that a window's allowance is gone, so all requests wait for the next. */
const REFUSALS_TO_HOLD = 4;

const LATE_MS = 20;

export class Pacer {
  private sent: Sent[] = [];
  /** Requests a millisecond that got through before the latest refusal. */
  private limit?: { rate: number; at: number };
  private heldUntil = 0;
  private lastTurn = 0;
  /** By run, in the order of their next turns. */
  private readonly waiting = new Map<string, ((sent: Sent) => void)[]>();
  private timer?: NodeJS.Timeout;

  /** Runs take turns, however many requests each has waiting. Undefined if the request gave up first. */
  async awaitTurn(run: string, givesUp: () => boolean): Promise<Sent | undefined> {
    let poll: NodeJS.Timeout | undefined;
    const turn = await new Promise<Sent | undefined>((resolve) => {
      const queue = this.waiting.get(run) ?? [];
      this.waiting.set(run, queue);
      queue.push(resolve);
      this.release();
      if (!queue.includes(resolve)) return;
      poll = setInterval(() => {
        if (!givesUp() || !queue.includes(resolve)) return;
        queue.splice(queue.indexOf(resolve), 1);
        if (queue.length === 0) this.waiting.delete(run);
        resolve(undefined);
      }, USUAL_WAIT_MS / 4);
    });
    clearInterval(poll);
    return turn;
  }

  refused(request: Sent, retryAfterMs: number | undefined): void {
    const now = Date.now();
    request.isRefused = true;
    const wait = Math.min(retryAfterMs ?? USUAL_WAIT_MS, WINDOW_MS);
    const latest = this.sent.slice(0, this.sent.lastIndexOf(request) + 1).slice(-REFUSALS_TO_HOLD);
    if (this.limit && latest.filter(({ isRefused }) => isRefused).length === REFUSALS_TO_HOLD)
      this.heldUntil = Math.max(this.heldUntil, now + wait);

    // Between two refusals the allowance went from empty to empty, so what got through is the limit, with no burst in it.
    const earlier = this.sent.findLastIndex(
      ({ at, isRefused }, index) =>
        isRefused && now - at >= SHORTEST_MEASURE_MS && this.sent.length - index > FEWEST_IN_MEASURE,
    );
    const measured = this.sent.slice(Math.max(0, earlier));
    const ms = now - (measured[0]?.at ?? now) + (earlier === -1 ? wait : 0);
    const passed = measured.filter(({ isRefused }) => !isRefused).length;
    this.limit = { rate: Math.max(1, passed) / Math.max(1, ms), at: Math.max(now, this.heldUntil) };
    this.lastTurn = Math.max(this.lastTurn, request.at);
  }

  private gapMs(now: number): number {
    if (this.limit === undefined) return 0;
    const recovered = Math.max(0, now - this.limit.at) / RECOVERY_MS;
    return 1 / (this.limit.rate * (BACK_OFF + (1 - BACK_OFF) * recovered ** 3));
  }

  private release(): void {
    clearTimeout(this.timer);
    for (const [run, queue] of this.waiting) {
      const now = Date.now();
      const gap = this.gapMs(now);
      const due = Math.max(this.heldUntil, this.lastTurn + gap);
      if (due > now) {
        // The gap shrinks as time passes, so a long wait is looked at again.
        this.timer = setTimeout(() => this.release(), Math.min(due - now, USUAL_WAIT_MS));
        return;
      }
      // A timer that is a little late doesn't slow the pace, but an idle spell saves nothing up.
      this.lastTurn = now - due < Math.max(gap, LATE_MS) ? due : now;
      const sent = { at: now };
      if (now - (this.sent[0]?.at ?? now) > 2 * WINDOW_MS)
        this.sent = this.sent.filter(({ at }) => now - at <= WINDOW_MS);
      this.sent.push(sent);
      required(queue.shift(), 'request')(sent);
      this.waiting.delete(run);
      if (queue.length > 0) this.waiting.set(run, queue);
    }
  }
}
