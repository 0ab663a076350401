// Every rollout that a run has made, by task, without reading any reply.
import { LRUCache } from 'lru-cache';
import { applyDiff } from '../../core/artifacts/diff';
import { groupBy } from '../../core/collections';
import { InputError, required } from '../../core/errors';
import { canonicalJson } from '../../core/json';
import type { CardRecord } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { differing, linesIn, sidesAmong, type Distances } from '../../core/results/nearness';
import { isOfFamily } from '../../core/run/spec';
import type { RolloutPage } from '../../core/search/search';
import { SPLITS, type Split, type StoredTask } from '../../core/tasks/task';
import type { ResultRow } from '../../core/trial/assignment';
import { Ledger } from '../../infra/ledger/ledger';
import { rememberedSplits } from '../../infra/ledger/test-rows';
import { shortTrialName } from '../../infra/runs/run-records';
import { readEach } from '../../infra/store/batches';
import { contentsOf, type RunSource } from '../views/sources';

export interface Attempt {
  rollout: Hash;
  score: number;
  phase: 'search' | 'trial' | 'test' | 'evaluation';
  /** Equal for rollouts of the same text. */
  variant: string;
  /** Not known for a trial's. */
  distances?: Distances;
}

export interface TaskAttempts {
  task: StoredTask;
  split: Split;
  attempts: Attempt[];
  before?: Attempt;
  after?: Attempt;
}

export interface RunAttempts {
  /** Those that may be shown. */
  tasks: TaskAttempts[];
  /** The same, by rollout. */
  taskOf: Map<Hash, StoredTask>;
  /** The test rows that were rolled out, and have not been spent. */
  sealed: { tasks: number; fixed: number; broken: number };
  /** The training and validation tasks, whether they were rolled out or not. */
  unsealed: StoredTask[];
}

type Placed = Attempt & { split: Split; position: number };

/** A page's variants, each with the lines in which it differs from the run's start. */
type ReadPage = (Pick<RolloutPage['variants'][number], 'results'> & {
  variant: string;
  changed: Set<string>;
})[];

const pagesRead = new LRUCache<string, Map<string, ReadPage>>({ max: 4 });
const runsRead = new LRUCache<string, Promise<RunAttempts>>({ max: 4 });

export function changeBetween(
  before: { score: number },
  after: { score: number },
): 'fixed' | 'broken' | 'same' {
  if (Math.abs(before.score - after.score) < 1e-9) return 'same';
  return after.score > before.score ? 'fixed' : 'broken';
}

/** Read again only when the run or its library has moved. */
export async function attemptsOf(source: RunSource): Promise<RunAttempts> {
  const { archive, spec, stored, ledger } = source;
  if (isOfFamily(spec)) throw new InputError("a family's hidden scenarios are not shown");
  const library = await ledger.state();
  const first = spec.settings.match && (await new Ledger(archive, spec.settings.match.library).state());
  const key = canonicalJson([
    runKey(source),
    stored.usage,
    stored.head,
    stored.status,
    library.splits,
    first?.splits,
  ]);
  const reading =
    runsRead.get(key) ??
    rememberedSplits(archive, library, spec.settings).then((splits) => readAttempts(source, splits));
  runsRead.set(key, reading);
  reading.catch(() => runsRead.delete(key));
  return reading;
}

function runKey({ archive, spec }: RunSource): string {
  return `${archive.tenant}/${spec.id}/${spec.createdAt}`;
}

async function readAttempts(source: RunSource, splits: ReadonlyMap<string, Split>): Promise<RunAttempts> {
  const pages = await source.records.tasks();
  const lists = Object.fromEntries(
    await Promise.all(SPLITS.map(async (split) => [split, (await pages?.tasks(split)) ?? []] as const)),
  );
  const { train = [], validation = [] } = lists;
  const placed = [...(await ofSearch(source, train.length)), ...(await ofTrials(source))];
  const all = [...groupBy(placed, ({ split, position }) => `${split}/${position}`).values()]
    .map((attempts) => ({ ...required(attempts[0], 'attempt'), attempts }))
    .sort((a, b) => SPLITS.indexOf(a.split) - SPLITS.indexOf(b.split) || a.position - b.position)
    .map(({ split, position, attempts }) => ({
      task: required(lists[split]?.[position], 'task'),
      split,
      attempts,
      ...sidesAmong(attempts),
    }));
  const isSealed = ({ task, split }: TaskAttempts): boolean =>
    split === 'test' && (splits.get(task.identity) ?? 'test') === 'test';
  const changes = all
    .filter(isSealed)
    .map(({ before, after }) => before && after && changeBetween(before, after));
  const count = (change: string): number => changes.filter((each) => each === change).length;
  const tasks = all.filter((each) => !isSealed(each));
  return {
    tasks,
    taskOf: new Map(
      tasks.flatMap(({ task, attempts }) => attempts.map(({ rollout }) => [rollout, task] as const)),
    ),
    sealed: { tasks: changes.length, fixed: count('fixed'), broken: count('broken') },
    unsealed: [...train, ...validation],
  };
}

async function ofSearch(source: RunSource, trainSize: number): Promise<Placed[]> {
  const { records, stored } = source;
  if (stored.start === undefined) return [];
  const start = linesIn(await contentsOf(source, stored.start.head));
  const resultChanged = differing(start, linesIn(await contentsOf(source, stored.head)));
  const known = pagesRead.get(runKey(source)) ?? new Map<string, ReadPage>();
  pagesRead.set(runKey(source), known);
  const pages = await readEach(await records.rolloutPages(), async (name) => {
    const page = known.get(name) ?? (await readPage(source, await records.rolloutPage(name), start));
    known.set(name, page);
    return page;
  });
  const attempts = pages.flat().flatMap(({ variant, changed, results }) => {
    const distances = { start: changed.size, result: differing(changed, resultChanged).size };
    return results.map(({ task, rollout, score }): Placed => {
      // A search numbers the training tasks first, and then validation's.
      const [split, position] =
        task < trainSize ? (['train', task] as const) : (['validation', task - trainSize] as const);
      return { rollout, score, phase: 'search', variant, distances, split, position };
    });
  });
  // A step that was dispatched again has its first rollouts in two pages.
  return [...new Map(attempts.map((attempt) => [attempt.rollout, attempt])).values()];
}

async function readPage(
  source: RunSource,
  { head, variants }: RolloutPage,
  start: Set<string>,
): Promise<ReadPage> {
  const base = await contentsOf(source, head);
  return readEach(variants, async ({ cards, snapshot, results }) => {
    let contents = base;
    for (const card of cards) {
      const { result } = await source.archive.value<CardRecord>(card);
      if (!('refused' in result)) contents = applyDiff(contents, result, source.spec.artifacts);
    }
    return { variant: Object.values(snapshot).join(), changed: differing(start, linesIn(contents)), results };
  });
}

async function ofTrials({ records, spec, stored }: RunSource): Promise<Placed[]> {
  const final = shortTrialName(stored.finalTrial ?? '');
  const sides = { before: { start: 0, result: Infinity }, after: { start: Infinity, result: 0 } };
  const attemptsIn = (trial: string, row: ResultRow): Placed[] =>
    (['before', 'after'] as const).flatMap((side) => {
      const { split, task: position, [side]: scored } = row;
      const phase = split === 'test' ? 'test' : spec.settings.evaluation ? 'evaluation' : 'trial';
      const distances = trial === final ? sides[side] : undefined;
      return scored ? [{ ...scored, phase, variant: `${trial}/${side}`, distances, split, position }] : [];
    });
  const trials = await readEach(await records.trials(), async (trial) =>
    (await records.results(trial)).flatMap((row) => attemptsIn(trial, row)),
  );
  // A head's rollouts serve several trials, and are listed once: for the last of them, if that is the final one.
  const attempts = trials
    .flat()
    .sort((a, b) => Number(a.distances !== undefined) - Number(b.distances !== undefined));
  return [
    ...new Map(attempts.map((each) => [`${each.rollout}/${each.distances?.start ?? ''}`, each])).values(),
  ];
}
