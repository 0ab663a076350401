// Reads the sealed test's rollouts: the gain, each named measure, and the rows that had to pass.
import { meanBy } from 'es-toolkit/math';
import { own } from '../../core/collections';
import { required } from '../../core/errors';
import type { Look } from '../../core/ledger/records';
import type { Random } from '../../core/random';
import { macroF1, predictionOf } from '../../core/scorers/macro-f1';
import { builtInOf } from '../../core/scorers/measures';
import {
  analyseLook,
  withConditions,
  type PairedGain,
  type ScorePair,
  type TestResult,
} from '../../core/statistics/confirmation';
import { compareMeasure } from '../../core/statistics/held';
import type { LookRows } from '../../core/statistics/looks';
import { compareStatistic } from '../../core/statistics/resampling';
import type { StoredTask } from '../../core/tasks/task';
import type { ResultRow, ScoredRollout } from '../../core/trial/assignment';
import {
  agentCostOf,
  agentSecondsOf,
  readSummary,
  type RolloutSummary,
  type StoredSummary,
} from '../../infra/runs/journal';
import type { RunContext } from './run-context';

const MOST_MEASURES = 100;
const MOST_FAILURES_NAMED = 10;
/** A permutation test of a whole split's statistic is dear, and this many still resolve α to a twentieth. */
const FEWEST_PERMUTATIONS = 2000;

type Pair = Record<'before' | 'after', StoredSummary>;
type Detailed = ScorePair & StoredTask & { pair: Pair };

/** Undefined with fewer than `fewest` rows that count. Those that must pass come first, and count for nothing else. */
export async function analyseRows(
  { archive, records, spec }: RunContext,
  all: readonly ResultRow[],
  { tested, random, fewest }: { tested: Look; random: Random; fewest: number },
): Promise<TestResult | undefined> {
  const { objectives, match, solvedAt } = spec.settings;
  const { hold = {}, mustPass = 0 } = objectives ?? {};
  const tasks = await required(await records.tasks(), 'tasks').tasks('test');
  const { level, fresh, used } =
    tested.rows === undefined
      ? { level: tested.look, fresh: [], used: tasks.map(({ identity }) => identity) }
      : await archive.value<LookRows>(tested.rows);
  const [unused, charged] = [new Set(fresh), new Set([...fresh, ...used])];
  const scored = all.map((row) => ({
    ...required(tasks[row.task], 'task'),
    row,
    before: required(row.before, 'before').score,
    after: row.after.score,
  }));
  const rows = scored.filter(({ row, identity }) => row.task >= mustPass && charged.has(identity));
  if (rows.length < fewest) return undefined;

  const terms = {
    look: tested.look,
    level,
    margin: match?.margin,
    isFresh: ({ identity }: { identity: string }) => unused.has(identity),
  };
  const builtIn = builtInOf(spec.scorer);
  const isPlain =
    spec.scorer?.kind === 'built-in' && !['fields', 'tool-call', 'macro-f1'].includes(builtIn ?? '');
  if (spec.scorer === undefined || (isPlain && !objectives && !match))
    return analyseLook(rows, terms, random);

  const read = async (side: ScoredRollout | undefined): Promise<StoredSummary> =>
    required(await readSummary(archive, side?.rollout ?? ''), 'rollout');
  const detailed: Detailed[] = [];
  for (const each of rows)
    detailed.push({
      ...each,
      pair: { before: await read(each.row.before), after: await read(each.row.after) },
    });
  const pairs = detailed.map(({ pair }) => pair);
  const measures = measuresIn(pairs, hold);
  const isF1 = builtIn === 'macro-f1';
  if (isF1) measures.accuracy = meansOf(pairs, ({ score }) => score);
  const compare = isF1 ? (some: Detailed[], alpha: number) => compareF1(some, alpha, random) : undefined;

  const passing = (side: 'before' | 'after'): number[] =>
    scored.filter((each) => each.row.task < mustPass && each[side] >= solvedAt).map(({ row }) => row.task);
  const passed = passing('after');
  const failed = tasks.slice(0, mustPass).filter((_, position) => !passed.includes(position));
  return withConditions(analyseLook(detailed, { ...terms, compare }, random), {
    measures: Object.keys(measures).length > 0 ? measures : undefined,
    mustPass:
      mustPass > 0
        ? {
            rows: mustPass,
            before: passing('before').length,
            after: passed.length,
            failed: failed.slice(0, MOST_FAILURES_NAMED).map(({ id }) => id),
          }
        : undefined,
    perTask: match && {
      usd: meansOf(pairs, (summary) => agentCostOf(summary).usd),
      tokens: meansOf(pairs, (summary) => agentCostOf(summary).tokens),
      seconds: meansOf(pairs, agentSecondsOf),
    },
  });
}

function meansOf(pairs: readonly Pair[], valueOf: (summary: StoredSummary) => number): ScorePair {
  return {
    before: meanBy(pairs, ({ before }) => valueOf(before)),
    after: meanBy(pairs, ({ after }) => valueOf(after)),
  };
}

function compareF1(rows: readonly Detailed[], alpha: number, random: Random): Partial<PairedGain> {
  const predictions = rows.map(({ pair, expected }) => {
    const said = ({ output, agentFailed }: RolloutSummary) =>
      predictionOf(agentFailed ? '' : output, expected);
    return { before: said(pair.before), after: said(pair.after) };
  });
  return compareStatistic(predictions, macroF1, Math.max(FEWEST_PERMUTATIONS, Math.ceil(20 / alpha)), random);
}

/** A task may lack a measure, as it does a field that it doesn't have. */
function measuresIn(
  pairs: readonly Pair[],
  hold: Record<string, number>,
): NonNullable<TestResult['measures']> {
  const found = pairs.flatMap(({ before, after }) => Object.keys({ ...after.measures, ...before.measures }));
  const names = [...new Set([...Object.keys(hold), ...found])].slice(0, MOST_MEASURES);
  return Object.fromEntries(
    names.flatMap((name) => {
      const valueIn = ({ measures = {}, agentFailed }: RolloutSummary) =>
        own(measures, name) ?? (agentFailed ? 0 : undefined);
      const values = pairs.flatMap((pair) => {
        const [before, after] = [valueIn(pair.before), valueIn(pair.after)];
        return before === undefined || after === undefined ? [] : [{ before, after }];
      });
      return values.length > 0 ? [[name, compareMeasure(name, values, own(hold, name))] as const] : [];
    }),
  );
}
