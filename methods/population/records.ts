// What a population adds to a run's spec, state, status and events, and the steps that it has of its own.
import type { Hash } from '../../core/names';
import type { ModelSpec } from '../../core/run/spec';
import type { BreedingRules, DebateRules } from './config';
import type { GenesisEvent, GenesisNews } from './events';
import type { Census, DebatePlan, PopulationSettings } from './messages';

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
