import { limitAsync } from 'es-toolkit/promise';
import { InputError, OutageError } from '../../core/errors';
import type { TraceStep } from '../../core/proposer/trace';
import type { CommandSpec } from '../../core/run/spec';
import { clipped } from '../../core/text';
import { withoutSessionIds } from '../../infra/gateway/dialects';
import {
  gatewayDoorway,
  refusal,
  type GatewayReply,
  type GatewayRequest,
} from '../../infra/gateway/gateway-server';
import { traceStepOf } from '../../infra/gateway/trace';
import type { Doorway } from '../../infra/sandbox/sandbox';
import { hashValue } from '../../infra/store/hashing';
import { endpointName, type Call } from './ask-model';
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
  /** The requests that this run of the command made, and their replies. */
  readonly trace: TraceStep[] = [];
  private readonly unclaimed: Exchange[] = [];
  private next = 0;
  private longestMs = 0;

  constructor(
    private readonly meter: Meter,
    private readonly call: Call,
    private readonly hook: Pick<CommandSpec, 'price' | 'preset'> & { needsPrice: boolean },
  ) {}

  get wasUsed(): boolean {
    return this.next > 0;
  }

  /** Whatever would halt the step ends the job, so that the command never takes an outage for an answer. */
  async during<T extends { exceeded?: string; crash?: string }>(
    signal: AbortSignal,
    job: (doorway: Doorway, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const halted = new AbortController();
    const { retries } = this.meter;
    let ended = false;
    const halt = (): void => halted.abort(signal.reason);
    signal.addEventListener('abort', halt);
    const inTurn = limitAsync(
      (request?: GatewayRequest) =>
        !request || ended || halted.signal.aborted
          ? Promise.reject(new Error('over'))
          : this.answer(request, halted),
      1,
    );
    const began = Date.now();
    const result = await job(gatewayDoorway(inTurn), halted.signal).finally(async () => {
      ended = true;
      signal.removeEventListener('abort', halt);
      // A request in flight is paid for, so it is journalled even if nobody waits for it.
      await inTurn().catch(() => undefined);
    });
    halted.signal.throwIfAborted();
    // The command's own patience may have run out too. Run again, it gets the late reply at once.
    const wasHeldUp =
      this.meter.retries > retries ||
      (result.exceeded === 'time' && this.longestMs > (Date.now() - began) / 2);
    if (result.crash !== undefined && wasHeldUp)
      throw new HaltError(
        haltFor(new OutageError("the command failed while it waited out a model's outage")),
      );
    return result;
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
      const { most, send } = forwardingOf(asked, this.hook, this.meter.terms.metered);
      while (true) {
        const index = this.unclaimed.findIndex((exchange) => exchange.request === request);
        const [recorded] = index === -1 ? [] : this.unclaimed.splice(index, 1);
        if (recorded && asked.route.limitField) this.trace.push(traceStepOf(asked.body, recorded.reply.body));
        if (recorded) return recorded.reply;
        if (this.next >= MOST_REQUESTS) return refusal(400, `a command may make ${MOST_REQUESTS} requests`);
        const charge = {
          id: this.call.id,
          part: this.partAt(this.next),
          most,
          midProcess: true,
          provider: asked.route.provider,
          endpoint: endpointName({ provider: asked.route.provider, id: String(asked.body.model) }),
        };
        const { value } = await this.meter.pay<Exchange>(charge, async (signal) => {
          const began = Date.now();
          const { value: reply, cost } = await send(signal);
          this.longestMs = Math.max(this.longestMs, Date.now() - began);
          // A preset's model comes from the config, so one that doesn't exist is no fault of the candidate.
          if (this.hook.preset && reply.status === 404)
            throw new InputError(`${String(asked.body.model)} was not found: ${clipped(reply.body, 300)}`);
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
