// A whole run in memory, on a clock of its own: for tests, benchmarks and the development of a search. Its merge
// commits whatever still applies, so it has no gate, no trials and no other runs.
import { sum } from 'es-toolkit/math';
import { ageOf, type Contents, type Head } from '../artifacts/artifact';
import { appliedWhole, type Diff } from '../artifacts/diff';
import type { ArtifactRules, Refusal } from '../artifacts/rules';
import type { Proposal } from '../artifacts/vetting';
import { mapValues, range } from '../collections';
import { required } from '../errors';
import { canonicalJson } from '../json';
import type { Card, CardRecord, Settlement } from '../merge/card';
import type { Ask, FreeSteps, PaidSteps } from '../method/extensions';
import { seededRandom } from '../random';
import type { StopReason } from '../run/events';
import type { SplitSizes } from '../tasks/task';
import { absorbs } from './absorbing';
import { editsIn, fileEdits, foldOf } from './filing';
import { sampleTasks, type SamplingRequest } from './sampling';
import {
  callsIn,
  type Budget,
  type Checkpoint,
  type Ended,
  type Guidance,
  type News,
  type Progress,
  type ProposalStep,
  type RolloutStep,
  type Search,
  type SearchSettings,
  type StepTerms,
} from './search';
import { buildVariant, withAdditions } from './variants';

/** Tasks are numbered through the training split, and then through validation. */
export interface Simulation {
  contents: Contents;
  rules: Record<string, ArtifactRules>;
  sizes: SplitSizes;
  settings: SearchSettings;
  slots: number;
  /** For the search alone. */
  calls: number;
  score(contents: Contents, task: number): number;
  /** The measures that `settings.objectives` holds. */
  held?(contents: Contents, task: number): Record<string, number>;
  /** `shown` is the head with the additions that are being measured. */
  propose(shown: Contents, step: ProposalStep): Proposal | Refusal;
  /** How long the next call takes. By default all take as long. */
  duration?(): number;
  /** The method's own steps. */
  steps?: Partial<PaidSteps & FreeSteps>;
}

export class InMemorySearch<State> implements Search<State> {
  readonly runId = 'in-memory';
  readonly settings: SearchSettings;
  readonly sizes: SplitSizes;
  readonly guidance: Guidance;
  isOver: Search<State>['isOver'] = false;

  /** What a caller reads once the search has returned. */
  contents: Contents;
  stopReason?: StopReason;
  score: Progress['score'];
  saved?: State;
  calls = 0;
  readonly settled = new Map<string, Settlement>();
  readonly records: CardRecord[] = [];
  readonly news: unknown[] = [];

  private readonly versions = new Map<number, Contents>();
  private readonly running: { endsAt: number; calls: number; finish: () => Promise<Ended> }[] = [];
  private readonly answers: Settlement[] = [];
  private progress: Progress = { settlements: [], isPromising: false };
  private measuredAt = -1;
  private readonly waiting: (() => void)[] = [];
  private now = 0;
  private asked = 0;
  private busySlots = 0;
  /** Of a step that the search may not be awaiting. */
  private failure?: Error;

  constructor(private readonly world: Simulation) {
    ({ settings: this.settings, sizes: this.sizes, contents: this.contents } = world);
    const head = mapValues(world.contents, () => ({ version: 1, blob: '', contract: 1 }));
    this.guidance = { head, editable: world.settings.editable, missedTarget: false, isMerging: false };
    this.versions.set(0, world.contents);
  }

  budget(): Budget {
    return {
      slots: this.world.slots,
      calls: this.world.calls,
      left: this.world.calls - this.calls,
      batch: 1,
    };
  }

  rollOut(step: RolloutStep): void {
    const { world } = this;
    this.begin(callsIn(step), () => {
      const built = step.variants.map(({ edits, tasks }) => {
        const diffs = edits.map((id) => ({ id, diff: this.diffOf(required(step.cards[id], 'card')) }));
        const { contents, applied, stale } = buildVariant(this.contentsAt(step.head), diffs, world.rules);
        return {
          edits: applied,
          stale,
          results: tasks.map((task) => ({
            task,
            rollout: '',
            score: world.score(contents, task),
            held: world.held?.(contents, task),
          })),
        };
      });
      return Promise.resolve({ step, log: { variants: built, stale: built.flatMap(({ stale }) => stale) } });
    });
  }

  propose(step: ProposalStep): void {
    const { rules } = this.world;
    const contents = this.contentsAt(step.head);
    const diffs = step.cards.map((card) => this.diffOf(card));
    const shown = withAdditions(contents, diffs, rules);
    const task = step.failures[0]?.task;
    this.begin(1, async () => {
      const answer = this.world.propose(shown, step);
      const proposal = 'refused' in answer ? { texts: {}, breaking: false } : answer;
      const edits =
        'refused' in answer
          ? answer
          : step.kind === 'fold'
            ? foldOf(proposal, contents, diffs, rules)
            : editsIn(proposal, contents, shown, rules);
      const log = await fileEdits(proposal, edits, {
        contents,
        rules,
        unquotable: [],
        record: { run: '', proposalId: String(step.number), base: step.head, taskIds: [] },
        card: {
          kind: step.kind,
          task: step.kind === 'instruction' ? task : undefined,
          seen: [...step.failures, ...step.successes].map((each) => each.task),
        },
        hash: weakHash,
        store: (record) => Promise.resolve(String(this.records.push(record) - 1)),
      });
      return { step, log: { ...log, absorbs: absorbs(proposal, diffs, rules) } };
    });
  }

  sample(request: SamplingRequest): Promise<number[]> {
    const policy = this.settings.policies.sampling;
    if (policy === 'module') throw new Error('A run in memory has no modules');
    return Promise.resolve(sampleTasks(policy, request));
  }

  commit(cards: Card[]): void {
    const landing = cards.filter(({ id }) => {
      const changed = appliedWhole(this.contents, this.diffOf(id), this.world.rules);
      this.contents = changed ?? this.contents;
      return changed !== undefined;
    });
    const moved = landing.flatMap(({ artifacts }) => artifacts);
    const head = mapValues(this.guidance.head, (old, id) => ({
      ...old,
      version: old.version + Number(moved.includes(id)),
    }));
    const age = ageOf(head);
    this.versions.set(age, this.contents);
    Object.assign(this.guidance, { head, missedTarget: false });
    for (const card of cards) {
      const outcome = !landing.includes(card)
        ? 'conflict'
        : card.undoes === undefined
          ? 'committed'
          : 'tidied';
      const settlement: Settlement = { card: card.undoes ?? card.id, outcome, age };
      this.answers.push(settlement);
      if (outcome !== 'conflict' || card.undoes === undefined) this.settled.set(settlement.card, settlement);
    }
  }

  report(progress: Progress): void {
    this.progress = progress;
    this.score = progress.score;
    for (const settlement of progress.settlements) this.settled.set(settlement.card, settlement);
  }

  checkpoint({ state }: Checkpoint<State>): Promise<void> {
    this.saved = JSON.parse(JSON.stringify(state)) as State;
    return Promise.resolve();
  }

  async next(): Promise<News> {
    if (this.answers.length > 0 || this.asked++ === 0)
      return { ended: [], settlements: this.answers.splice(0) };
    const { isPromising, concluded } = this.progress;
    const age = ageOf(this.guidance.head);
    if (isPromising && this.measuredAt !== age) {
      this.measuredAt = age;
      this.guidance.missedTarget = !this.reachesTarget();
      return { ended: [], settlements: [] };
    }
    const [step] = this.running.sort((a, b) => a.endsAt - b.endsAt).splice(0, 1);
    if (step) {
      this.now = step.endsAt;
      this.calls += step.calls;
      return { ended: [await step.finish()], settlements: [] };
    }
    this.stopReason = required(concluded, 'reason for a search to wait with nothing in flight');
    this.isOver = 'ended';
    return { ended: [], settlements: [] };
  }

  /** These steps keep no clock: they end in the order in which they began. */
  async spend<Name extends keyof PaidSteps>(
    name: Name,
    input: () => Parameters<PaidSteps[Name]>[0],
    { calls, isWanted }: StepTerms,
  ): Promise<ReturnType<PaidSteps[Name]> | undefined> {
    while (this.busySlots >= this.world.slots) await this.freedSlot();
    if (this.calls + calls > this.world.calls) [this.isOver, this.stopReason] = ['ended', 'budget'];
    if (this.isOver || isWanted?.() === false) return undefined;
    this.busySlots++;
    this.calls += calls;
    try {
      return await this.perform<ReturnType<PaidSteps[Name]>>(name, input());
    } catch (error) {
      throw (this.failure = error as Error);
    } finally {
      // A turn later, so that the caller has the result before the next step is planned.
      void Promise.resolve().then(() => {
        this.busySlots--;
        for (const wake of this.waiting.splice(0)) wake();
      });
    }
  }

  readonly ask: Ask = (name, input) => this.perform(name, input);

  async until(condition: () => boolean): Promise<void> {
    while (!condition()) {
      await (this.busySlots > 0 ? this.freedSlot() : Promise.resolve());
      if (this.failure) throw this.failure;
    }
  }

  tell(news: unknown): void {
    this.news.push(news);
  }

  stop(reason: StopReason | undefined): void {
    this.stopReason ??= reason;
  }

  continueFrom(): Promise<never> {
    throw new Error('A run in memory has no history to roll over');
  }

  /** Polling for it would never let a timer or any I/O of a step finish. */
  private freedSlot(): Promise<void> {
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  private perform<Output>(name: keyof (PaidSteps & FreeSteps), input: unknown): Promise<Output> {
    const step = required(this.world.steps?.[name], `step ${name}`) as (input: unknown) => Output;
    return Promise.resolve(input).then(step);
  }

  private begin(calls: number, finish: () => Promise<Ended>): void {
    this.running.push({
      endsAt: this.now + sum(range(calls).map(() => this.world.duration?.() ?? 1)),
      calls,
      finish,
    });
  }

  /** It stops as soon as the target is out of reach, or the budget is spent. */
  private reachesTarget(): boolean {
    const { train, validation } = this.sizes;
    let slack = (1 - this.settings.target) * validation + 1e-9;
    return range(validation, train).every((task) => {
      if (this.calls + sum(this.running.map(({ calls }) => calls)) >= this.world.calls) return false;
      this.calls++;
      return (slack -= 1 - this.world.score(this.contents, task)) >= 0;
    });
  }

  private contentsAt(head: Head): Contents {
    return required(this.versions.get(ageOf(head)), 'head');
  }

  private diffOf(card: string): Diff {
    const { result } = required(this.records[Number(card)], `card ${card}`);
    if ('refused' in result) throw new Error(`Card ${card} was refused and has no diff`);
    return result;
  }
}

function weakHash(value: unknown): string {
  const random = seededRandom(canonicalJson(value));
  return range(2)
    .map(() =>
      Math.floor(random() * 2 ** 32)
        .toString(16)
        .padStart(8, '0'),
    )
    .join('');
}
