// How much of a run's budget is set aside, so that it never runs out in the middle of a comparison.
import { clamp } from 'es-toolkit/math';
import type { Budget } from '../config/schema';
import type { RunSettings } from '../run/spec';
import type { SplitSizes } from '../tasks/task';
import type { CostModel } from './cost-model';
import { UNLIMITED, type Resources } from './resources';
import { NO_COST, times, type Cost } from './usage';

export interface Reserve extends Resources {
  ms: number;
}

const MOST_TEST_TASKS = 5000;
const MOST_FOR_RECHECK = 0.5;
/** Edits make prompts longer, so later rollouts cost more than the mean so far. */
const COST_MARGIN = 1.3;
const TIME_MARGIN = 1.5;
const OVERHEAD_MS = { perStage: 1500, perCall: 15 };

export function limitsOf(budget: Budget, concurrency: number): Resources {
  return {
    slots: concurrency,
    calls: budget.calls ?? UNLIMITED,
    tokens: budget.tokens ?? 0,
    usd: budget.usd ?? 0,
  };
}

export function callsPerPair({ budgeting }: RunSettings): number {
  return 2 + (budgeting?.extraCallsInPair ?? 0);
}

export function mustPassCount({ objectives }: Pick<RunSettings, 'objectives'>): number {
  return objectives?.mustPass ?? 0;
}

/** The rows that must pass, and all test rows unless testing them would take a large part of the budget. */
export function testTaskCount(settings: RunSettings, sizes: SplitSizes): number {
  if (!settings.confirm) return 0;
  // Its budget was checked for that.
  if (settings.budgeting?.isTestWhole) return sizes.test;
  const calls = settings.budget.calls ?? UNLIMITED;
  return (
    mustPassCount(settings) +
    Math.floor(Math.min(sizes.test, MOST_TEST_TASKS, calls / 4, Math.max(400, calls / 10)))
  );
}

/** The most pairs in one trial. It goes over a small validation split more than once. */
export function trialPairCount(settings: RunSettings, sizes: SplitSizes): number {
  const affordable = clamp(Math.floor((settings.budget.calls ?? 3000) / 16), 8, 1000);
  return (
    settings.trialTasks ??
    Math.min(Math.max(sizes.validation, Math.min(3 * sizes.validation, 48)), affordable)
  );
}

export function msPerCall({ rollout }: CostModel, margin = 1): number {
  return (rollout?.mean?.ms ?? 0) * margin + OVERHEAD_MS.perCall;
}

/** What `rollouts` will take, but no more than `share` of the budget. */
export function reserveFor(
  rollouts: number,
  share: number,
  settings: RunSettings,
  costs: CostModel,
): Reserve {
  const { budget, concurrency } = settings;
  const limits = limitsOf(budget, concurrency);
  const estimate = costs.rollout;
  const cost = (key: 'tokens' | 'usd'): number =>
    rollouts === 0 || estimate?.mean === undefined
      ? 0
      : Math.min(share * limits[key], rollouts * estimate.mean[key] * COST_MARGIN + estimate.peak[key]);
  const ms =
    rollouts === 0 ? 0 : OVERHEAD_MS.perStage + (rollouts / concurrency + 2) * msPerCall(costs, TIME_MARGIN);
  return {
    slots: 0,
    calls: Math.min(rollouts, Math.floor(share * limits.calls)),
    tokens: cost('tokens'),
    usd: cost('usd'),
    ms: Math.min(ms, share * (budget.minutes ?? UNLIMITED) * 60_000),
  };
}

/** Two rollouts, and model calls for the rest. */
export function reserveForRecheck(calls: number, settings: RunSettings, costs: CostModel): Reserve {
  const reruns = reserveFor(2, MOST_FOR_RECHECK, settings, costs);
  const { mean, peak } = costs.proposal ?? { peak: NO_COST };
  const limits = limitsOf(settings.budget, 0);
  const cost = (key: keyof Cost): number =>
    Math.min(
      MOST_FOR_RECHECK * limits[key],
      reruns[key] + (calls > 2 ? (calls - 3) * (mean?.[key] ?? 0) + peak[key] : 0),
    );
  const ms = Math.min(
    reruns.ms + (calls - 2) * (mean?.ms ?? 0) * TIME_MARGIN,
    MOST_FOR_RECHECK * (settings.budget.minutes ?? UNLIMITED) * 60_000,
  );
  return { slots: 0, calls, tokens: cost('tokens'), usd: cost('usd'), ms };
}

/** All commands in flight together may hold this much of the budget beyond what they are expected to need. */
const HEADROOM_SHARE = 0.15;

export function headroomFor({ budget, concurrency, runsCommands }: RunSettings): Cost {
  return times(
    { tokens: budget.tokens ?? 0, usd: budget.usd ?? 0 },
    runsCommands ? HEADROOM_SHARE / concurrency : 0,
  );
}
