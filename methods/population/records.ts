// What a population adds to a run's spec, state, status and events, and the steps that it has of its own.
import type { Hash } from '../../core/names';
import type { ModelSpec } from '../../core/run/spec';
import type { BreedingRules, DebateRules } from './config';
import type { Phase } from './debate/transcript';
import type { GenesisEvent, GenesisNews } from './events';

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

/** A population after a step, in hashes and counters. */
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

export interface PopulationSpec {
  /** The id of the champion's prompt. */
  artifact: string;
  settings: PopulationSettings;
  breeding: BreedingRules;
  debate: DebateRules;
  question?: string;
  promptMutationRate: number;
  /** The agent's own, and the others that a genome may have, by name. */
  baseModel: string;
  models: Record<string, ModelSpec>;
}

export interface PopulationProgress {
  generation: number;
  size: number;
  /** The generations that this run has completed. */
  completed: number;
  champion?: { id: string; fitness: number };
  /** The debate on the run's one question. */
  answer?: Hash;
}

declare module '../../core/run/spec' {
  interface RunSettings {
    population?: PopulationSettings;
  }
  interface Roles {
    population?: PopulationSpec;
  }
}

declare module '../../core/run/state' {
  interface RunState {
    population?: PopulationProgress;
  }
}

declare module '../../core/run/stored-status' {
  interface StoredStatus {
    population?: PopulationProgress;
  }
}

declare module '../../core/method/extensions' {
  interface MethodNames {
    population: true;
  }
  interface MethodEvents {
    population: GenesisNews;
  }
  interface MethodEntries {
    population: GenesisEvent;
  }
  interface PaidSteps {
    breed(input: { from: Census; step: number }): Census;
    /** Its transcript, unless it was cut short. */
    holdDebate(input: { planned: DebatePlan }): Hash | undefined;
  }
  interface FreeSteps {
    /** `steps` counts the run's debates and breedings that are in the ledger. */
    openPopulation(input: object): Census & { steps: number };
    rateDebates(input: { population: Hash; transcripts: Hash[] }): Census;
  }
}
