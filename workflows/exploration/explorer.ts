import type { RolloutActivities } from '../../activities';
import { ageOf, type Head } from '../../core/artifacts/artifact';
import { plus } from '../../core/budget/usage';
import { pick, sum } from '../../core/collections';
import { settle } from '../../core/merge/card';
import { learnDuration } from '../../core/search/durations';
import type { EpisodeLog, EpisodePlan, TrainingResult } from '../../core/search/episode';
import {
  noFindings,
  REFUSALS_REMEMBERED,
  type Guidance,
  type SearchMemory,
  type TrainingScore,
} from '../../core/search/exploration';
import { countProbes, MOST_PROBES } from '../../core/search/probation';
import { EXPLORATION_PRIORITY, rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { Lease } from '../leasing/lease';

export interface ExplorerInput extends ChildInput {
  guidance: Guidance;
  memory: SearchMemory;
  clusters?: number[];
}

const RECENT_SCORES = 64;
const FAILURES_SHARED = 2;
const WEIGHT_OF_NEWS = 0.05;

/** What the lanes of a round, or of the async loop, share. */
export class Explorer {
  readonly lease: Lease;
  readonly activities: RolloutActivities;
  readonly memory: SearchMemory;
  guidance: Guidance;
  findings = noFindings();
  episodes = 0;
  private failures = { headAge: 0, latest: [] as TrainingResult[] };

  constructor(readonly input: ExplorerInput) {
    this.memory = input.memory;
    this.guidance = input.guidance;
    this.activities = rolloutActivities(input, EXPLORATION_PRIORITY);
    this.lease = new Lease(input.lease, {
      hasNews: () => {
        const { cards, seconded, handover, explored } = this.findings;
        // Cached rollouts spend nothing, so they would prompt no report by themselves.
        return (
          cards.length + seconded.length > 0 || handover !== undefined || explored >= 2 * input.sizes.train
        );
      },
      takeNews: () => {
        const { repeats, training, durations } = this.memory;
        const findings = { ...this.findings, repeats, training, durations, episodes: this.episodes };
        this.findings = noFindings();
        return { findings };
      },
      onGuidance: (guidance) => {
        this.guidance = guidance;
        this.memory.probes = pick(
          this.memory.probes,
          guidance.probationers.map(({ edit }) => edit),
        );
      },
    });
  }

  /** On the current head, from whichever lane. */
  latestFailures(): TrainingResult[] {
    return this.failures.headAge === ageOf(this.guidance.head) ? this.failures.latest : [];
  }

  record(plan: EpisodePlan, log: EpisodeLog, calls: number): void {
    const { findings, memory } = this;
    this.recordRollouts(plan.head, log.results);
    if (log.results.length > 0)
      memory.callsPerTask += WEIGHT_OF_NEWS * (calls / log.results.length - memory.callsPerTask);
    memory.repeats = plus(memory.repeats, log.repeats);
    countProbes(
      memory.probes,
      plan.probationers.map(({ edit }) => edit),
      -1,
    );
    countProbes(memory.probes, log.probed, 1);
    countProbes(memory.probes, [...log.seconded, ...log.outdated], MOST_PROBES);

    findings.cards.push(...log.cards);
    findings.seconded.push(...log.seconded);
    findings.newEdits += log.newEdits;
    findings.probes += log.probed.length;
    findings.settlements.push(
      ...log.settlements,
      ...settle(log.inScreen ? [log.inScreen] : [], 'untried', 'its screen was cut short'),
    );
    const telling = log.settlements.filter(
      ({ outcome }) => !['empty', 'unchanged', 'duplicate', 'proposer-error'].includes(outcome),
    );
    memory.refused = [...memory.refused, ...telling].slice(-REFUSALS_REMEMBERED);
  }

  close(): Promise<void> {
    return this.lease.close({ memory: this.memory });
  }

  private recordRollouts(head: Head, results: readonly TrainingResult[]): void {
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

    const failures = results.filter(({ score }) => score < this.input.settings.solvedAt);
    const earlier = this.failures.headAge === headAge ? this.failures.latest : [];
    const distinct = new Map([...earlier, ...failures].map((failure) => [failure.task, failure]));
    this.failures = { headAge, latest: [...distinct.values()].slice(-FAILURES_SHARED) };
  }
}
