// What a method's search may do. `InMemorySearch` and the workflows' `DurableSearch` both provide it.
import type { Head, Snapshot } from '../artifacts/artifact';
import type { CallKind } from '../budget/cost-model';
import type { Card, EditKind, Settlement } from '../merge/card';
import type { Ask, PaidSteps } from '../method/extensions';
import type { Hash } from '../names';
import type { StopReason } from '../run/events';
import type { RunSettings } from '../run/spec';
import type { SplitSizes } from '../tasks/task';
import type { SamplingRequest } from './sampling';

export type SearchSettings = Pick<
  RunSettings,
  | 'editable'
  | 'gated'
  | 'seed'
  | 'solvedAt'
  | 'objectives'
  | 'target'
  | 'lag'
  | 'probation'
  | 'poolSize'
  | 'backlog'
  | 'proposals'
  | 'policies'
  | 'patience'
>;

/** The head with some edits applied in order, and the tasks to run it on. Training tasks are numbered before validation's. */
export interface Variant {
  edits: string[];
  tasks: number[];
}

export interface RolloutStep {
  number: number;
  head: Head;
  /** Each edit's card. */
  cards: Record<string, Hash>;
  variants: Variant[];
}

export interface TaskResult {
  task: number;
  rollout: Hash;
  score: number;
  /** With `parallel: pipeline`: the stage at fault. */
  blamed?: string;
  /** The measures that are held. */
  held?: Record<string, number>;
}

export interface RolloutLog {
  /** `edits` are those that could be applied together. */
  variants: { edits: string[]; results: TaskResult[] }[];
  /** Edits that no longer apply even by themselves. */
  stale: string[];
}

/** What the store keeps of a rollout step, for people to read afterwards. */
export interface RolloutPage {
  head: Head;
  variants: {
    cards: Hash[];
    snapshot: Snapshot;
    results: Pick<TaskResult, 'task' | 'rollout' | 'score'>[];
  }[];
}

export interface ProposalStep {
  number: number;
  head: Head;
  kind: EditKind;
  artifact: string;
  /** With `parallel: section`: it may change section `turn` mod S. */
  turn: number;
  /** Training rollouts. The failure to fix comes first. */
  failures: TaskResult[];
  successes: TaskResult[];
  /** The most training tasks that its cards may have seen. */
  mostSeen: number;
  /** Cards that are being measured; for a fold, the ones to fold. */
  cards: Hash[];
  tried: Settlement[];
}

export interface ProposalLog {
  cards: Card[];
  refused: Settlement[];
  /** The proposer reworded the cards that it was shown. */
  absorbs?: boolean;
}

export type Step = RolloutStep | ProposalStep;

/** A log is partial if the run stopped its step. */
export type Ended = { step: RolloutStep; log: RolloutLog } | { step: ProposalStep; log: ProposalLog };

export interface News {
  ended: Ended[];
  /** What has become of the cards that were handed to `commit`. */
  settlements: Settlement[];
}

export interface Budget {
  slots: number;
  /** What the search can expect in all, and what is left of that, steps in flight included. */
  calls: number;
  left: number;
  /** A step of more calls than this would hold its slot for long. */
  batch: number;
}

/** What the run wants of its search just now. */
export interface Guidance {
  head: Head;
  /** The artifacts that may get proposals. */
  editable: string[];
  /** Set when the run is to end, whatever the search could still find. */
  ending?: StopReason;
  /** The head was measured against the target, and fell short. */
  missedTarget: boolean;
  /** The merge workflow is trying some of the search's cards. */
  isMerging: boolean;
}

export interface Progress {
  settlements: Settlement[];
  /** The head's score, as the search has it. */
  score?: { value: number; tasks: number };
  /** The head seems to have reached the target. */
  isPromising: boolean;
  /** It will do nothing more unless it hears something new, and why. */
  concluded?: StopReason;
}

export interface Checkpoint<State = unknown> {
  /** The last step that it had begun, and those that had not ended. */
  lastStep: number;
  open: number[];
  state: State;
  /** The cards that the state knows of. A run that starts again is told what became of them. */
  cards?: Hash[];
}

/** What the store shows of the time after a checkpoint, for a run whose workflows were lost. */
export interface Aftermath extends News {
  /** Proposals that were paid for and never tried, and those that wait for a person. */
  cards: Card[];
  waiting: Card[];
}

/** How a step of the method's own is paid for. */
export interface StepTerms {
  kind: CallKind;
  /** The most calls that it can make. */
  calls: number;
  /** It begins only with this many, since fewer would buy nothing of use. */
  fewestCalls?: number;
  /** It pays for nothing, so it goes on when the budget is spent. */
  isFree?: boolean;
  /** Asked when it has its slot. False gives the slot back, and ends the step. */
  isWanted?: () => boolean;
  /** Lower goes first. */
  rank?: number;
}

export interface Search<State> {
  readonly runId: string;
  readonly settings: SearchSettings;
  readonly sizes: SplitSizes;
  /** With `parallel: cluster`: how many training tasks each cluster has. */
  readonly clusters?: number[];
  readonly guidance: Guidance;
  /** No step may begin any more: the run has ended, or another workflow is to go on from a checkpoint. */
  readonly isOver: false | 'ended' | 'handover';

  budget(): Budget;
  /** Both begin a step, whose log comes from `next`. */
  rollOut(step: RolloutStep): void;
  propose(step: ProposalStep): void;
  /** Training tasks, by the run's sampling policy. */
  sample(request: SamplingRequest): Promise<number[]>;
  /** Hands cards to the library's merge. */
  commit(cards: Card[]): void;
  report(progress: Progress): void;
  /** Steps that are in flight at a checkpoint end again, for free, in the search that goes on from it. */
  checkpoint(checkpoint: Checkpoint<State>): Promise<void>;
  /** Waits until a step has ended, or something else has changed. The first call doesn't wait. */
  next(): Promise<News>;

  /**
   * Runs a step of the method's own, whose input is made once it has a slot. If the run ends first, the output is
   * partial, or undefined. One that `isAwaited` by a person goes ahead of other runs' exploration.
   */
  spend<Name extends keyof PaidSteps>(
    name: Name,
    input: () => Parameters<PaidSteps[Name]>[0],
    terms: StepTerms & { isAwaited?: boolean },
  ): Promise<ReturnType<PaidSteps[Name]> | undefined>;
  readonly ask: Ask;
  until(condition: () => boolean): Promise<void>;
  /** For the method's own steering. */
  tell(news: unknown): void;
  /** Stops the run. Steps that wait for a slot or for budget then end. */
  stop(reason: StopReason | undefined): void;
  /** For a handover with no step in flight. The state is small, and is not stored. */
  continueFrom(state: State): Promise<never>;
}

export function isRolloutStep(step: Step): step is RolloutStep {
  return 'variants' in step;
}

export function hasRollouts(ended: Ended): ended is Extract<Ended, { log: RolloutLog }> {
  return isRolloutStep(ended.step);
}

export function callsIn(step: Step): number {
  return isRolloutStep(step) ? step.variants.reduce((total, { tasks }) => total + tasks.length, 0) : 1;
}
