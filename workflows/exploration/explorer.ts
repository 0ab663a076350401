import type { RolloutActivities } from '../../activities';
import type { TrainingResult } from '../../activities/rollouts/roll-out';
import { ageOf, type Head } from '../../core/artifacts/artifact';
import { sum } from '../../core/collections';
import type { Settlement } from '../../core/merge/card';
import { learnDuration } from '../../core/search/durations';
import { EditFilter } from '../../core/search/edit-filter';
import {
  noFindings,
  REFUSALS_REMEMBERED,
  type Findings,
  type Guidance,
  type SearchMemory,
  type TrainingScore,
} from '../../core/search/exploration';
import { addRepeats, type Repeats } from '../../core/trial/determinism';
import { rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { Lease } from '../leasing/lease';

export interface ExplorerInput extends ChildInput {
  guidance: Guidance;
  memory: SearchMemory;
  clusters?: number[];
}

const EXPLORATION_PRIORITY = 4;
const RECENT_SCORES = 64;
const FAILURES_SHARED = 3;

/** What the lanes of a round, or of the async loop, share. */
export class Explorer {
  readonly lease: Lease;
  readonly activities: RolloutActivities;
  readonly edits: EditFilter;
  readonly memory: SearchMemory;
  guidance: Guidance;
  findings: Findings;
  episodes = 0;
  private failures = { headAge: 0, latest: [] as TrainingResult[] };

  constructor(readonly input: ExplorerInput) {
    this.memory = input.memory;
    this.guidance = input.guidance;
    this.findings = noFindings();
    this.edits = new EditFilter(input.memory.screened);
    this.edits.block(input.guidance.blocked);
    this.activities = rolloutActivities(input.rolloutQueue, EXPLORATION_PRIORITY);
    this.lease = new Lease(input.lease, {
      // Cached rollouts spend nothing, so they would prompt no report by themselves.
      hasNews: () => this.findings.cards.length > 0 || this.findings.explored >= 2 * input.sizes.train,
      takeNews: () => {
        const { repeats, training, durations } = this.memory;
        const findings = { ...this.findings, repeats, training, durations, episodes: this.episodes };
        this.findings = noFindings();
        return { findings };
      },
      onGuidance: (guidance) => {
        this.guidance = guidance;
        this.edits.block(guidance.blocked);
      },
    });
  }

  recordRollouts(head: Head, results: readonly TrainingResult[]): void {
    const { findings, memory } = this;
    const failed = results.filter((result) => result.agentFailed);
    findings.explored += results.length;
    findings.agentErrors += failed.length;
    findings.lastAgentError = failed.at(-1)?.rollout ?? findings.lastAgentError;
    memory.recent = [...memory.recent, ...results.map(({ task, score }) => ({ task, score }))].slice(
      -RECENT_SCORES,
    );

    for (const { chars, ms } of results)
      if (ms > 0) memory.durations = learnDuration(memory.durations, chars, ms);

    const headAge = ageOf(head);
    if (results.length === 0 || headAge < (memory.training?.headAge ?? 0)) return;
    const known: TrainingScore =
      memory.training?.headAge === headAge ? memory.training : { headAge, rollouts: 0, total: 0 };
    const total = known.total + sum(results.map((result) => result.score));
    memory.training = { headAge, rollouts: known.rollouts + results.length, total };
  }

  /** Adds to the latest failures on a head, from whichever lane, and returns them. */
  shareFailures(head: Head, failures: readonly TrainingResult[]): TrainingResult[] {
    const earlier = this.failures.headAge === ageOf(head) ? this.failures.latest : [];
    const distinct = new Map([...earlier, ...failures].map((failure) => [failure.task, failure]));
    this.failures = { headAge: ageOf(head), latest: [...distinct.values()].slice(-FAILURES_SHARED) };
    return this.failures.latest;
  }

  recordRefusals(settlements: readonly Settlement[]): void {
    this.findings.settlements.push(...settlements);
    const telling = settlements.filter(
      ({ outcome }) => !['empty', 'unchanged', 'proposer-error'].includes(outcome),
    );
    this.memory.refused = [...this.memory.refused, ...telling].slice(-REFUSALS_REMEMBERED);
  }

  recordRepeats(repeats: Repeats): void {
    this.memory.repeats = addRepeats(this.memory.repeats, repeats);
  }

  carriedInput(): ExplorerInput {
    return { ...this.input, guidance: this.guidance, memory: this.carriedMemory() };
  }

  close(): Promise<void> {
    return this.lease.close({ memory: this.carriedMemory() });
  }

  private carriedMemory(): SearchMemory {
    return { ...this.memory, screened: this.edits.toMemory() };
  }
}
