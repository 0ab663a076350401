// A run's tasks with their replies, and what still fails among them.
import { meanBy } from 'es-toolkit/math';
import { LRUCache } from 'lru-cache';
import { required } from '../../core/errors';
import type { Json } from '../../core/json';
import type { Hash } from '../../core/names';
import { labelsOf } from '../../core/proposer/examples';
import { groupsOf, ReplyReader, type ConfusionMatrix, type Reply } from '../../core/results/failures';
import type { Split } from '../../core/tasks/task';
import { agentCostOf, agentSecondsOf, readSummary } from '../../infra/runs/journal';
import { readEach } from '../../infra/store/batches';
import type { RunSource } from '../views/sources';
import { attemptsOf, changeBetween, type Attempt, type RunAttempts, type TaskAttempts } from './attempts';

export interface RolloutRow extends Reply, Pick<Attempt, 'rollout' | 'score' | 'phase'> {
  /** The agent's own, without a judge's. */
  tokens: number;
  usd: number;
  seconds: number;
}

export interface TaskSide extends RolloutRow {
  /** In how many lines the variant that made it differs from the start, or from the result. 0 is that very text. */
  distance: number;
}

export interface TaskRow {
  id: string;
  split: Split;
  input: string;
  expected?: Json;
  /** Null if no rollout of the task was nearer to that side than to the other. */
  before: TaskSide | null;
  after: TaskSide | null;
  change: 'fixed' | 'broken' | 'same' | null;
  /** The kind of failure, if `after` is one. */
  failure: string | null;
  tries: number;
  meanScore: number;
}

export interface TaskRows<Row = TaskRow & { rollouts: RolloutRow[] }> extends Pick<RunAttempts, 'sealed'> {
  id: string;
  /** Those that were rolled out at least once, except sealed test rows. */
  tasks: Row[];
}

export interface SuspectRow extends Pick<TaskRow, 'id' | 'split' | 'input' | 'expected'> {
  /** What every variant answered in its place, and how many did. */
  answer: string;
  variants: number;
}

export interface Failures extends Pick<RunAttempts, 'sealed'> {
  id: string;
  /** How many tasks have an `after`, and how many of those fail. */
  tasks: number;
  failing: number;
  /** The training and validation tasks that have none. An evaluation scores a whole split. */
  untried: number;
  groups: { kind: string; tasks: string[] }[];
  /** Null unless the expected answers are a set of labels. */
  confusion: ConfusionMatrix | null;
  /** Those with the most variants first. */
  suspects: SuspectRow[];
}

type Read = Omit<RolloutRow, keyof Attempt>;

const REPLY_CACHE_CHARS = 64_000_000;
const replies = new LRUCache<string, Read>({
  maxSize: REPLY_CACHE_CHARS,
  sizeCalculation: ({ output, feedback }) => output.length + feedback.length + 300,
});

async function readReply({ archive }: RunSource, rollout: Hash): Promise<Read> {
  const summary = await readSummary(archive, rollout);
  if (summary === undefined) {
    const feedback = 'Its reply is no longer stored: "ratchet gc" has removed it.';
    return { output: '', feedback, agentFailed: false, removed: true, tokens: 0, usd: 0, seconds: 0 };
  }
  const { output, feedback, agentFailed } = summary;
  const reply = { output, feedback, agentFailed, ...agentCostOf(summary), seconds: agentSecondsOf(summary) };
  replies.set(`${archive.tenant}/${rollout}`, reply);
  return reply;
}

async function rolloutRow(source: RunSource, { rollout, score, phase }: Attempt): Promise<RolloutRow> {
  const reply = replies.get(`${source.archive.tenant}/${rollout}`) ?? (await readReply(source, rollout));
  return { rollout, phase, score, ...reply };
}

function readerOf({ unsealed }: RunAttempts): ReplyReader {
  return new ReplyReader(labelsOf(unsealed));
}

async function taskRow(source: RunSource, reader: ReplyReader, of: TaskAttempts): Promise<TaskRow> {
  const sideOf = async (attempt: Attempt | undefined, from: 'start' | 'result'): Promise<TaskSide | null> =>
    attempt ? { ...(await rolloutRow(source, attempt)), distance: attempt.distances?.[from] ?? 0 } : null;
  const [before, after] = [await sideOf(of.before, 'start'), await sideOf(of.after, 'result')];
  const { id, input, expected } = of.task;
  return {
    id,
    split: of.split,
    input,
    expected,
    before,
    after,
    change: before && after && changeBetween(before, after),
    failure: after && after.score < source.spec.settings.solvedAt ? reader.kindOf(after, expected) : null,
    tries: of.attempts.length,
    meanScore: meanBy(of.attempts, ({ score }) => score),
  };
}

/** Broken tasks, then those that still fail, then the fixed. */
export function worstFirst(a: TaskRow, b: TaskRow): number {
  const rank = ({ change, failure, after }: TaskRow): number =>
    [change === 'broken', failure !== null, change === 'fixed', after !== null, true].indexOf(true);
  return rank(a) - rank(b);
}

async function rowsWith<More>(
  source: RunSource,
  moreOf: (of: TaskAttempts) => Promise<More>,
): Promise<TaskRows<TaskRow & More>> {
  const attempts = await attemptsOf(source);
  const reader = readerOf(attempts);
  const tasks = await readEach(attempts.tasks, async (each) => ({
    ...(await taskRow(source, reader, each)),
    ...(await moreOf(each)),
  }));
  return { id: source.spec.id, tasks, sealed: attempts.sealed };
}

/** It reads only the replies that stand for before and after. */
export function taskRowsOf(source: RunSource): Promise<TaskRows<TaskRow>> {
  return rowsWith(source, () => Promise.resolve({}));
}

export function taskRowsWithRollouts(source: RunSource): Promise<TaskRows> {
  return rowsWith(source, async ({ attempts }) => ({
    rollouts: await readEach(attempts, (attempt) => rolloutRow(source, attempt)),
  }));
}

export async function failuresOf(source: RunSource): Promise<Failures> {
  const attempts = await attemptsOf(source);
  const reader = readerOf(attempts);
  const answered = await readEach(
    attempts.tasks.filter(({ after }) => after),
    async ({ task: { id, expected }, after }) => ({
      id,
      expected,
      reply: await rolloutRow(source, required(after, 'rollout')),
    }),
  );
  const { solvedAt } = source.spec.settings;
  const failing = answered
    .filter(({ reply }) => reply.score < solvedAt)
    .map(({ id, expected, reply }) => ({ id, kind: reader.kindOf(reply, expected) }));

  const neverSolved = attempts.tasks.filter((each) => each.attempts.every(({ score }) => score < solvedAt));
  const suspects = await readEach(
    neverSolved,
    async ({ task: { id, input, expected }, split, attempts: all }) => {
      const said = await readEach(all, async (each) => ({
        ...(await rolloutRow(source, each)),
        variant: each.variant,
      }));
      const mistake = reader.sharedMistake(said, expected);
      return mistake ? [{ id, split, input, expected, ...mistake }] : [];
    },
  );
  return {
    id: source.spec.id,
    tasks: answered.length,
    failing: failing.length,
    untried: source.spec.settings.evaluation
      ? 0
      : attempts.unsealed.length -
        attempts.tasks.filter(({ split, after }) => after && split !== 'test').length,
    groups: groupsOf(failing),
    confusion: reader.confusionIn(answered),
    suspects: suspects.flat().sort((a, b) => b.variants - a.variants),
    sealed: attempts.sealed,
  };
}
