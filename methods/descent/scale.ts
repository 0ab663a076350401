// How large an experiment the budget, the data and the slots allow.
import { clamp } from 'es-toolkit/math';
import type { Budget } from '../../core/search/search';
import type { SplitSizes } from '../../core/tasks/task';
import type { Tuning } from './tuning';

export interface Scale {
  tasks: number;
  /** How many of the latest rollouts the regression takes, and how many of those the budget will pay for. */
  window: number;
  horizon: number;
  /** Edits that are measured at once. */
  width: number;
  /** Steps in flight, and the calls in each. */
  steps: number;
  stepCalls: number;
}

/** A checkpoint of this many rollouts is well within what Temporal carries in one payload. */
const MOST_IN_WINDOW = 6000;
/** A task has little more to tell after this many, and a fit's cost grows with their cube. */
export const MOST_PER_TASK = 32;
/** What is in flight was planned blind to the rest of it, so there should be at least this many waves. */
const FEWEST_WAVES = 8;
/** With this many waves in the budget, steps grow, which spares Temporal. */
const AMPLE_WAVES = 64;

export function scaleOf(budget: Budget, sizes: SplitSizes, rollouts: number, tuning: Tuning): Scale {
  const tasks = sizes.train + sizes.validation;
  const window = Math.min(MOST_IN_WINDOW, MOST_PER_TASK * tasks);
  const horizon = Math.min(window, budget.calls);
  const usual = tuning.width * Math.sqrt(horizon);
  // More edits than the largest window can tell apart would leave no variant like the head, and idle ones would seem good.
  const widest = Math.min(2 * usual, tuning.width * Math.sqrt(MOST_IN_WINDOW));
  const wave = Math.max(
    horizon / FEWEST_WAVES,
    Math.min(budget.calls / FEWEST_WAVES, 2 * budget.slots),
    2 * tuning.stepCalls,
  );
  const grown = Math.max(tuning.stepCalls, Math.min(budget.batch, budget.calls / AMPLE_WAVES / budget.slots));
  // The first steps are short, so that the first proposals come soon, and so are the last, so that all end together.
  const ramp = Math.min(
    rollouts / Math.min(budget.slots, wave / grown),
    Math.max(tuning.stepCalls / 2, (2 * budget.left) / budget.slots),
  );
  const stepCalls =
    2 * Math.max(1, Math.ceil(Math.min(grown, ramp, Math.max(tuning.stepCalls, wave / budget.slots)) / 2));
  return {
    tasks,
    window,
    horizon,
    width: Math.max(2, Math.round(clamp(budget.slots / 2, usual, widest))),
    steps: clamp(Math.floor(Math.max(wave, budget.calls / FEWEST_WAVES) / stepCalls), 1, budget.slots),
    stepCalls,
  };
}
