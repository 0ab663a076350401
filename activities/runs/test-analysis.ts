// Reads the sealed test's rollouts: the gain, each named measure, and the rows that had to pass.
import { own } from '../../core/collections';
import { required } from '../../core/errors';
import type { Random } from '../../core/random';
import { macroF1, predictionOf } from '../../core/scorers/macro-f1';
import { builtInOf } from '../../core/scorers/measures';
import { analyseTest, withConditions, type TestResult } from '../../core/statistics/confirmation';
import { compareMeasure } from '../../core/statistics/held';
import { compareStatistic } from '../../core/statistics/resampling';
import type { ResultRow } from '../../core/trial/assignment';
import { readSummary, type RolloutSummary } from '../../infra/runs/journal';
import { TaskPages } from '../../infra/runs/task-pages';
import type { RunContext } from './run-context';

const MOST_MEASURES = 100;
const MOST_FAILURES_NAMED = 10;
/** A permutation test of a whole split's statistic is dear, and this many still resolve α to a twentieth. */
const FEWEST_PERMUTATIONS = 2000;

type Pair = Record<'before' | 'after', RolloutSummary>;

/** The rows that must pass come first, and count for nothing else. Undefined with fewer than `fewest` others. */
export async function analyseRows(
  { archive, records, spec }: RunContext,
  all: readonly ResultRow[],
  { look, random, fewest }: { look: number; random: Random; fewest: number },
): Promise<TestResult | undefined> {
  const { hold = {}, mustPass = 0 } = spec.settings.objectives ?? {};
  const rows = all.filter(({ task }) => task >= mustPass);
  if (rows.length < fewest) return undefined;
  const scoresOf = ({ before, after }: ResultRow) => ({
    before: required(before, 'before').score,
    after: after.score,
  });
  const builtIn = builtInOf(spec.scorer);
  const isPlain =
    spec.scorer?.kind === 'built-in' && !['fields', 'tool-call', 'macro-f1'].includes(builtIn ?? '');
  if (spec.scorer === undefined || (isPlain && !spec.settings.objectives))
    return analyseTest(rows.map(scoresOf), look, random);

  const tasks = await (
    await TaskPages.open(archive, required(await records.opening(), 'opening').pages)
  ).tasks('test');
  const pairs: Pair[] = [];
  for (const row of rows) {
    const [before, after] = await Promise.all(
      [row.before, row.after].map((side) => readSummary(archive, side?.rollout ?? '')),
    );
    pairs.push({ before: required(before, 'rollout'), after: required(after, 'rollout') });
  }
  let test = analyseTest(rows.map(scoresOf), look, random);
  const measures = measuresIn(pairs, hold);
  if (builtIn === 'macro-f1') {
    const predictions = pairs.map(({ before, after }, at) => {
      const { expected } = required(tasks[rows[at]?.task ?? 0], 'task');
      const said = ({ output, agentFailed }: RolloutSummary) =>
        predictionOf(agentFailed ? '' : output, expected);
      return { before: said(before), after: said(after) };
    });
    measures.accuracy = { before: test.before, after: test.after };
    const samples = Math.max(FEWEST_PERMUTATIONS, Math.ceil(20 / test.alpha));
    test = { ...test, ...compareStatistic(predictions, macroF1, samples, random), rowsNeeded: undefined };
  }

  const passing = (side: 'before' | 'after'): number[] =>
    all
      .filter((row) => row.task < mustPass && scoresOf(row)[side] >= spec.settings.solvedAt)
      .map(({ task }) => task);
  const passed = passing('after');
  const failed = tasks.slice(0, mustPass).filter((_, position) => !passed.includes(position));
  return withConditions(test, {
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
  });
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
