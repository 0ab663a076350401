import type { Snapshot } from '../../core/artifacts/artifact';
import type { Paid } from '../../core/budget/metering';
import { range } from '../../core/collections';
import type { ScorePair } from '../../core/statistics/confirmation';
import type { Split } from '../../core/tasks/task';
import type { ResultRow, ScoredRollout } from '../../core/trial/assignment';
import { inPass, type Draw } from '../../core/trial/draws';
import { hashValue } from '../../infra/store/hashing';
import { SCORING } from '../../methods/registry/activities';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import type { Services } from '../services';
import { rollout } from './rollout';

interface Side {
  snapshot: Snapshot;
  draw: Draw;
  /** It is run by the model that the agent has to match. */
  isBaseline?: boolean;
}

/** Position p of a trial is task (offset + p) of the split, going round again if the split is short. */
export interface ComparisonPlan {
  trial: string;
  split: Split;
  offset: number;
  before?: Side;
  after: Side;
  /** Scored by the oracle's scorer, if it has its own. */
  oracle?: boolean;
  /** The first `pairs` positions are taken in the order of their expected durations. */
  longestFirst?: { pairs: number; msPerChar: number };
}

/** Rolls out both sides on a stretch of a trial's positions, and stores the rows. */
export function compare(
  services: Services,
  input: PaidInput<{ plan: ComparisonPlan; from: number; count: number }>,
): Promise<Paid<ScorePair[]>> {
  const scores: ScorePair[] = [];
  return paidStep(services, input, scores, async (step) => {
    const { plan } = input;
    const { oracle, settings } = step.spec;
    // The oracle's own scorer gives none of the measures that are held.
    const spec =
      plan.oracle && oracle
        ? { ...step.spec, scorer: oracle, settings: { ...settings, objectives: undefined } }
        : step.spec;
    const order = await orderOf(step, plan);
    const rows: ResultRow[] = [];
    try {
      for (const position of range(input.count, input.from))
        rows.push(await rowAt({ ...step, spec }, plan, order?.[position] ?? position));
    } finally {
      await step.records.recordResults(input.plan.trial, rows);
      scores.push(...rows.map(({ before, after }) => ({ before: before?.score ?? 0, after: after.score })));
    }
  });
}

async function orderOf(
  { tasks }: Step,
  { split, offset, longestFirst }: ComparisonPlan,
): Promise<number[] | undefined> {
  if (longestFirst === undefined) return undefined;
  const lengths = await tasks.lengths(split);
  const expected = (position: number): number =>
    longestFirst.msPerChar * (lengths[(offset + position) % lengths.length] ?? 0);
  return range(longestFirst.pairs).sort((a, b) => expected(b) - expected(a));
}

async function rowAt(
  step: Step,
  { split, offset, before, after }: ComparisonPlan,
  position: number,
): Promise<ResultRow> {
  const size = step.tasks.size(split);
  const index = (offset + position) % size;
  const task = await step.tasks.task(split, index);
  const perform = SCORING[step.spec.method]?.rollout ?? rollout;
  const run = async ({ snapshot, draw, isBaseline }: Side): Promise<ScoredRollout> => {
    const { id, score } = await perform(
      isBaseline ? asBaseline(step) : step,
      snapshot,
      task,
      inPass(draw, Math.floor(position / size)),
    );
    return { rollout: id, score };
  };
  return { position, split, task: index, before: before && (await run(before)), after: await run(after) };
}

function asBaseline(step: Step): Step {
  const { baseline, cacheScope } = step.spec;
  return { ...step, spec: { ...step.spec, agent: baseline, cacheScope: hashValue([cacheScope, baseline]) } };
}
