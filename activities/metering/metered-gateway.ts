import { OutageError } from '../../core/errors';
import { withoutSessionIds } from '../../infra/gateway/dialects';
import type { HookSpec } from '../../core/run/spec';
import {
  gatewayDoorway,
  refusal,
  type GatewayReply,
  type GatewayRequest,
} from '../../infra/gateway/gateway-server';
import type { Doorway } from '../../infra/sandbox/sandbox';
import { hashValue } from '../../infra/store/hashing';
import type { Call } from './ask-model';
import { HaltError, type Meter } from './meter';
import { haltFor } from './paid-step';

interface Exchange {
  request: string;
  reply: GatewayReply;
}

/** A budget of calls alone would not stop an agent that asks for ever. */
const MOST_REQUESTS = 1000;

/**
 * The model requests of one run of a command. They go one at a time, so that a crash loses one at most, and are
 * journalled in order. When the command starts again, a request that matches a recorded one gets its reply.
 */
export class MeteredGateway {
  private readonly unclaimed: Exchange[] = [];
  private next = 0;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly meter: Meter,
    private readonly call: Call,
    private readonly price: Extract<HookSpec, { kind: 'command' }>['price'],
  ) {}

  get wasUsed(): boolean {
    return this.next > 0;
  }

  /** Whatever would halt the step ends the job, so that the command never takes an outage for an answer. */
  async during<T extends { exceeded?: string }>(
    signal: AbortSignal,
    job: (doorway: Doorway, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const [halted, retries] = [new AbortController(), this.meter.retries];
    let ended = false;
    const halt = (): void => halted.abort(signal.reason);
    signal.addEventListener('abort', halt);
    const doorway = gatewayDoorway((request) => {
      const answered = this.queue.then(() =>
        ended || halted.signal.aborted ? Promise.reject(new Error('over')) : this.answer(request, halted),
      );
      this.queue = answered.catch(() => undefined);
      return answered;
    });
    try {
      const result = await job(doorway, halted.signal);
      if (result.exceeded === 'time' && this.meter.retries > retries) {
        throw new HaltError(haltFor(new OutageError("a model's outage used up the command's time")));
      }
      return result;
    } finally {
      ended = true;
      signal.removeEventListener('abort', halt);
      // A request in flight is paid for, so it is journalled even if nobody waits for it.
      await this.queue;
    }
  }

  /** Charges for recorded replies that this run of the command didn't ask for again. */
  async settle(): Promise<void> {
    while (await this.meter.recall({ id: this.call.id, part: this.partAt(this.next) })) this.next++;
  }

  private partAt(number: number): string {
    return `${this.call.part}.model-${number}`;
  }

  private async answer(asked: GatewayRequest, halted: AbortController): Promise<GatewayReply> {
    try {
      const request = hashValue([asked.route, withoutSessionIds(asked.body)]);
      const { forwardingOf } = await import('../../infra/gateway/upstream.js');
      const { most, send } = forwardingOf(asked, this.price, this.meter.terms.metered);
      while (true) {
        const index = this.unclaimed.findIndex((exchange) => exchange.request === request);
        const [recorded] = index === -1 ? [] : this.unclaimed.splice(index, 1);
        if (recorded) return recorded.reply;
        if (this.next >= MOST_REQUESTS) return refusal(400, `a command may make ${MOST_REQUESTS} requests`);
        const charge = { id: this.call.id, part: this.partAt(this.next), most, midProcess: true };
        const { value } = await this.meter.pay<Exchange>(charge, async (signal) => {
          const { value: reply, cost } = await send(signal);
          return { value: { request, reply }, cost };
        });
        this.unclaimed.push(value);
        this.next++;
      }
    } catch (error) {
      halted.abort(new HaltError(haltFor(error)));
      throw error;
    }
  }
}
