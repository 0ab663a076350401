// Reads what a proposer is told from the store.
import { own, range } from '../../core/collections';
import { required } from '../../core/errors';
import type { CardRecord, Settlement } from '../../core/merge/card';
import type { Hash } from '../../core/names';
import { labelsOf } from '../../core/proposer/examples';
import { countsOf, labelOf } from '../../core/scorers/macro-f1';
import type { Briefing, Evidence } from '../../core/search/briefing';
import type { TaskResult } from '../../core/search/search';
import { publicTask, type Task } from '../../core/tasks/task';
import { readSummary } from '../../infra/runs/journal';
import type { TaskPages } from '../../infra/runs/task-pages';
import type { Step } from '../metering/paid-step';

interface Sample {
  tasks: Task[];
  labels?: string[];
  /** How often each expected value occurs. */
  counts: Map<string, number>;
}

/** The split is stored in a random order, so this many show all but the rarest labels. */
const SAMPLE_SIZE = 2000;
const samples = new WeakMap<TaskPages, Sample>();

/** The first training tasks, and their labels if they have a set of those. */
export async function sampleOf({ tasks: pages }: Step): Promise<Sample> {
  const known = samples.get(pages);
  if (known) return known;
  const tasks: Task[] = [];
  for (const position of range(Math.min(SAMPLE_SIZE, pages.size('train'))))
    tasks.push(publicTask(await pages.task('train', position)));
  const sample = {
    tasks,
    labels: labelsOf(tasks),
    counts: countsOf(tasks.map(({ expected }) => labelOf(expected))),
  };
  samples.set(pages, sample);
  return sample;
}

export function evidenceOf({ archive, tasks }: Step, results: readonly TaskResult[]): Promise<Evidence[]> {
  return Promise.all(
    results.map(async ({ task, rollout }) => {
      const { output, score, feedback, trace } = required(
        await readSummary(archive, rollout),
        `rollout ${rollout}`,
      );
      return { task: publicTask(await tasks.task('train', task)), output, score, feedback, trace };
    }),
  );
}

type Tried = Omit<Settlement, 'outcome'> & { outcome: string };

/** `live` cards are still being measured. */
export async function triedFor(
  { archive }: Step,
  artifacts: readonly string[],
  settled: readonly Settlement[],
  live: readonly Hash[] = [],
): Promise<Briefing['tried']> {
  const tried: Briefing['tried'] = [];
  const measuring = live.map((card): Tried => ({ card, outcome: 'being measured' }));
  for (const { card, outcome, reason, effect } of [...settled, ...measuring]) {
    const { proposal, result } = await archive.value<CardRecord>(card);
    const text = artifacts.map((id) => own(proposal.texts, id)).find((each) => each !== undefined);
    if (text !== undefined)
      tried.push({ proposal: text, outcome, reason: 'reason' in result ? result.reason : reason, ...effect });
  }
  return tried;
}
