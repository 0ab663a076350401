// What `evolution` and its explorer, a round or the async loop, say to each other.
import type { Head } from '../artifacts/artifact';
import type { Card, Settlement } from '../merge/card';
import type { Hash } from '../names';
import { NO_REPEATS, type Repeats } from '../trial/determinism';
import type { Arms } from './bandit';
import { NO_DURATIONS, type Durations } from './durations';
import type { Probationer, Probes } from './probation';

/** How many settled cards of each kind are kept for proposers to see. */
export const REFUSALS_REMEMBERED = 8;

export interface Guidance {
  head: Head;
  /** Begin no new episodes: the pool is backed up, or the search may be about to end. */
  hold: boolean;
  concurrency: number;
  /** The most calls that one episode should plan for. */
  episodeCalls: number;
  /** Edits that are in the pool, or were committed or rejected. Those on probation are given by `editOnTask`. */
  blocked: string[];
  probationers: Probationer[];
  /** With this many of them hardly probed yet, failures go to probes alone. */
  mostUnprobed: number;
  /** The artifacts that want proposals now. */
  editable: string[];
  /** The latest cards that trials, the oracle or people turned down. */
  refused: Settlement[];
}

/** Training scores on one head. */
export interface TrainingScore {
  headAge: number;
  rollouts: number;
  total: number;
}

/** What has happened since the explorer's last report. */
export interface Findings {
  cards: Card[];
  settlements: Settlement[];
  /** Edits on probation that have fixed a second task. */
  seconded: string[];
  /** Training tasks rolled out, cached or not, and edits that were new enough to screen. */
  explored: number;
  newEdits: number;
  probes: number;
  training?: TrainingScore;
  /** Rollouts in which the agent itself failed, and the latest of them. */
  agentErrors: number;
  lastAgentError?: Hash;
  /** All repeats so far, not only new ones. */
  repeats: Repeats;
  durations?: Durations;
  /** Episodes that have begun and not ended. */
  episodes: number;
  retiredLanes: number;
  /** The loop's history is long. It ends its episodes, and a successor starts from this. */
  handover?: SearchMemory;
}

export function noFindings(): Findings {
  return {
    cards: [],
    settlements: [],
    seconded: [],
    explored: 0,
    newEdits: 0,
    probes: 0,
    agentErrors: 0,
    repeats: NO_REPEATS,
    episodes: 0,
    retiredLanes: 0,
  };
}

/** What one explorer hands on to the next. */
export interface SearchMemory {
  episodes: number;
  /** Training tasks drawn so far. */
  cursor: number;
  /** The latest training scores, for sampling policies. */
  recent: { task: number; score: number }[];
  probes: Probes;
  /** A moving mean, with the proposal and the screen that a failure leads to. */
  callsPerTask: number;
  training?: TrainingScore;
  repeats: Repeats;
  /** The latest cards that failed their screen, or were refused before it. */
  refused: Settlement[];
  arms: Arms;
  durations: Durations;
}

export const FRESH_MEMORY: SearchMemory = {
  episodes: 0,
  cursor: 0,
  recent: [],
  probes: {},
  callsPerTask: 6,
  repeats: NO_REPEATS,
  refused: [],
  arms: {},
  durations: NO_DURATIONS,
};
