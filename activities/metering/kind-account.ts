import type { CallEstimate } from '../../core/budget/cost-model';
import { most, NO_COST, NO_USAGE, plus, times, type Cost, type Usage } from '../../core/budget/usage';

/** What a step has seen of one kind of call, for the run's cost model. */
export class KindAccount {
  /** The most that one request had to reserve. */
  peak: Cost | undefined;
  private spent = NO_USAGE;
  private fresh = { calls: 0, ms: 0 };

  raisePeak(cost: Cost): void {
    this.peak = most(this.peak ?? cost, cost);
  }

  /** Over all of the step's dispatches. */
  charge(usage: Usage): void {
    this.spent = plus(this.spent, usage);
  }

  /** In this dispatch. */
  time(calls: number, ms: number): void {
    this.fresh = plus(this.fresh, { calls, ms });
  }

  estimate(): CallEstimate | undefined {
    const { peak, fresh } = this;
    const { calls, tokens, usd } = this.spent;
    if (fresh.calls === 0) return peak && { peak };
    return {
      mean: { ...times({ tokens, usd }, 1 / Math.max(1, calls)), ms: fresh.ms / fresh.calls },
      peak: peak ?? NO_COST,
    };
  }
}
