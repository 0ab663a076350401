// One episode of exploration: what a lane asks of a worker, and what comes back.
import type { Head } from '../artifacts/artifact';
import { callsPerBatch, fewestCallsInBatch, type CostModel } from '../budget/cost-model';
import { clamp } from '../collections';
import type { Card, Settlement } from '../merge/card';
import type { Hash } from '../names';
import type { SplitSizes } from '../tasks/task';
import { repeatabilityOf, type Repeatability, type Repeats } from '../trial/determinism';
import type { Guidance, SearchMemory } from './exploration';
import type { Probationer } from './probation';

export interface EpisodePlan {
  number: number;
  concurrency: number;
  head: Head;
  /** Positions in the training split. */
  tasks: number[];
  /** Which of them, by index, are rolled out twice to see whether the agent repeats itself. */
  spotChecks: number[];
  repeatability: Repeatability;
  /** The artifact to propose for, unless a pipeline blames another of `editable`. */
  artifact: string;
  editable: string[];
  /** With `parallel: section`: the episode owns section `turn` mod S. */
  turn: number;
  /** Cards to try on each failure before a new proposal is paid for. */
  probationers: Probationer[];
  mayPropose: boolean;
  /** As in `Guidance`. */
  blocked: string[];
  /** Recent cards that came to nothing. */
  refused: Settlement[];
  /** Other recent failures, which help a model to see what is general. */
  context: TrainingResult[];
}

export interface TrainingResult {
  task: number;
  rollout: Hash;
  score: number;
  agentFailed: boolean;
  /** With `parallel: pipeline`: the stage at fault. */
  blamed?: string;
  /** The length of its input, and how long it took; 0 if it came from the journal. */
  chars: number;
  ms: number;
}

export interface EpisodeLog {
  results: TrainingResult[];
  repeats: Repeats;
  /** An edit for each time that it was tried on another task, those that fixed one, and those that no longer apply. */
  probed: string[];
  seconded: string[];
  outdated: string[];
  /** Edits that were new enough to screen. */
  newEdits: number;
  cards: Card[];
  settlements: Settlement[];
  /** The card whose screen was under way when the step halted. */
  inScreen?: Card;
}

/** Enough to be worth dispatching. Unless calls are quick, that holds about one failure, so that cards stay fresh. */
export function tasksInEpisode(
  { concurrency, episodeCalls }: Guidance,
  { callsPerTask, recent, repeats }: SearchMemory,
  costs: CostModel,
  { sizes, settings }: { sizes: SplitSizes; settings: { solvedAt: number } },
): number {
  const tasksFor = (calls: number): number => Math.min(calls, episodeCalls) / Math.max(1, callsPerTask);
  const perFailure =
    (recent.length + 1) / (recent.filter(({ score }) => score < settings.solvedAt).length + 1);
  const wanted = Math.max(perFailure, tasksFor(4 * fewestCallsInBatch(costs)));
  // Lanes that met on one task would only repeat each other, unless the agent is noisy.
  const most = repeatabilityOf(repeats) === 'noisy' ? sizes.train : Math.floor(sizes.train / concurrency);
  return clamp(Math.round(Math.min(wanted, tasksFor(callsPerBatch(costs, concurrency)))), 1, most);
}
