// What a population's search, its run and its steps say to each other: hashes and counters.
import type { Hash } from '../../core/names';
import type { Phase } from './debate/transcript';
import type { GenesisNews } from './events';

/** What each debater says in a whole debate: an opening, a critique, a revision and a vote. */
export const SPEECHES = 4;

/** Part of the journal's ids, through `stepName`. */
export const BREEDING = 'breeding-1';

export interface PopulationSettings {
  generations: number;
  debates: number;
  debaters: number;
  /** The most calls in one debate, its sub-debates included. */
  debateCalls: number;
  /** The most prompts that are mutated in one generation. */
  mutations: number;
  /** The run holds one debate, and breeds nothing. */
  hasQuestion: boolean;
  /** The run only tests these two prompts against each other. */
  compare?: [before: Hash, after: Hash];
}

/** A population after a step. */
export interface Census {
  population: Hash;
  size: number;
  generation: number;
  /** Whether its genomes have debated since they were last bred. */
  isRated: boolean;
  /** A blob of the events that the ledger has yet to hear of. */
  events: Hash;
  news: GenesisNews[];
  /** The turns in which the agent itself failed, and the latest such rollout. */
  faults?: { turns: number; failed: number; last?: Hash };
  champion?: { id: string; fitness: number; prompt: Hash };
  /** A debate that someone lost, for prompt mutation to learn from; or the answer to a run's one question. */
  transcript?: Hash;
}

/** A debate before its first turn. With no task it is about the run's question. */
export interface DebatePlan {
  id: string;
  /** Its number among the run's debates and breedings, by which its turns are journalled. */
  step: number;
  population: Hash;
  seats: number[];
  task?: number;
}

/** How far a debate has come. `child` is the opening of a sub-debate that is due. */
export interface DebateProgress {
  transcript: Hash;
  next: Phase | 'done';
  child?: Hash;
}
