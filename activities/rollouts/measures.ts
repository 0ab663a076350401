// What a rollout measures besides its score.
import { own } from '../../core/collections';
import { suggestion } from '../../core/config/building-blocks';
import { InputError } from '../../core/errors';
import { COSTS, isCost, scorersIn, type CostName } from '../../core/scorers/measures';
import type { Score } from '../../core/scorers/score';
import { agentCostOf } from '../../infra/runs/journal';
import type { Step } from '../metering/paid-step';
import type { Answer, Attempt } from './agents';

/** The scorers' measures, and the costs that are held. An agent that failed has 0 in all that it is scored by. */
export function measuresOf(
  { spec, meter }: Step,
  { id, contents }: Attempt,
  answer: Answer,
  { measures = {} }: Score,
  agentMs: number,
): Score['measures'] {
  const held = Object.keys(spec.settings.objectives?.hold ?? {});
  const { usd, tokens } = agentCostOf({ bills: meter.billsOf(id) });
  const costs: Record<CostName, number> = {
    cost: usd,
    tokens,
    latency: agentMs / 1000,
    promptLength: Object.values(contents).join('').length,
    outputLength: answer.output?.length ?? 0,
  };
  const hasFailed = 'error' in answer;
  const listed = spec.scorer?.kind === 'list' ? spec.scorer.scorers.map(({ name }) => name) : [];
  const all = { ...measures };
  for (const name of [...listed, ...held]) {
    if (isCost(name)) all[name] = costs[name];
    else if (hasFailed) all[name] = 0;
  }
  if (!hasFailed)
    requireHeld(
      held,
      all,
      scorersIn(spec.scorer).every(({ kind }) => kind !== 'built-in' && kind !== 'assertions'),
    );
  return Object.keys(all).length > 0 ? all : undefined;
}

/** A measure that nothing gives would seem to hold for ever. A built-in scorer's were checked against the data. */
function requireHeld(held: readonly string[], measures: Record<string, number>, areFromHooks: boolean): void {
  const free = held.find((name) => ['cost', 'tokens'].includes(name) && measures[name] === 0);
  if (free !== undefined)
    throw new InputError(
      `objectives.hold has "${free}", but the agent has no known price and reports no such usage`,
    );
  const missing = areFromHooks ? held.find((name) => own(measures, name) === undefined) : undefined;
  if (missing !== undefined)
    throw new InputError(
      `objectives.hold has "${missing}", but the scorer gave no such measure.${suggestion(missing, [...Object.keys(measures), ...COSTS])}`,
    );
}
