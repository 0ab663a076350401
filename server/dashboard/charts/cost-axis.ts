import { scaleLinear } from 'd3-scale';
import { uniqBy } from 'es-toolkit/array';
import type { RunOverview } from '../../../client/views/overview';
import type { Usage } from '../../../core/budget/usage';
import { dollars, whole } from '../../../core/figures';

export interface CostAxis {
  name: string;
  /** The calls of the whole run. */
  calls: number;
  /** What had been spent after that many calls. */
  at(calls: number): number;
  /** Undefined for a tick that falls between two whole values. */
  label(cost: number): string | undefined;
}

/** In dollars if the run has a price, or else in tokens, or else in calls. */
export function costAxis(usage: Usage, costs: RunOverview['costs']): CostAxis {
  const unit = usage.usd > 0 ? 'usd' : usage.tokens > 0 ? 'tokens' : 'calls';
  const known = uniqBy([usage, { calls: 0, tokens: 0, usd: 0 }, ...costs], ({ calls }) => calls).sort(
    (a, b) => a.calls - b.calls,
  );
  const scale = scaleLinear(
    known.map(({ calls }) => calls),
    known.map((each) => each[unit]),
  ).clamp(true);
  return {
    name: unit === 'usd' ? 'dollars' : unit,
    calls: usage.calls,
    at: (calls) => (usage.calls === 0 ? 0 : scale(calls)),
    label: (cost) => (unit === 'usd' ? dollars(cost) : Number.isInteger(cost) ? whole(cost) : undefined),
  };
}
