import { parseDocument } from 'yaml';
import { connect, type BenchOptions, type BenchPlan } from '../../client';
import { armsOf } from '../../client/bench/arms';
import { InputError } from '../../core/errors';
import type { Json } from '../../core/json';
import { configFrom } from '../config-flags';
import { EXIT, exitCodeOf } from '../exit-codes';
import type { ConfigFlags, JsonFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { describeBench, describePlan } from '../output/bench';
import { progressReporter } from '../output/progress';
import { answer, say } from '../output/terminal';

type Flags = ConfigFlags &
  JsonFlag &
  Pick<BenchOptions, 'modes' | 'strategies' | 'seeds'> & { vary?: string[]; dryRun?: boolean };

const CONTINUE = 'The same command continues the bench, and repeats no completed cell.';

export async function bench(path: string | undefined, flags: Flags): Promise<number> {
  const { modes, strategies, seeds } = flags;
  const matrix = { modes, strategies, vary: parseVaried(flags.vary ?? []) };
  const arms = armsOf(matrix);
  if (flags.concurrency !== undefined && arms.every(({ changes }) => 'concurrency' in changes))
    throw new InputError('--concurrency has no effect, since every arm sets its own');
  const [config, configOptions] = await configFrom(path, flags);
  const ratchet = await connect();
  const options = { ...configOptions, ...matrix, seeds };
  if (flags.dryRun) {
    const plan = await ratchet.planBench(config, options);
    answer(flags.json, plan, () => describePlan(plan));
    return EXIT.done;
  }

  const signal = interruptSignal(CONTINUE);
  let cells: BenchPlan['cells'] = [];
  let report: BenchOptions['onProgress'];
  const result = await ratchet.bench(config, {
    ...options,
    signal,
    onPlan(plan) {
      cells = plan.cells;
      say(describePlan(plan));
    },
    onCell(cell) {
      report = progressReporter();
      say(
        `\nCell ${cells.indexOf(cell) + 1} of ${cells.length}: ${cell.arm}, seed ${cell.seed} (${cell.id})`,
      );
    },
    onProgress: (...progress) => report?.(...progress),
  });
  answer(flags.json, result, () => describeBench(result));
  if (result.stoppedAt === undefined) return EXIT.done;
  say(`Cell ${result.stoppedAt.id} is ${result.status}: ${result.stoppedAt.reason}\n${CONTINUE}`);
  return signal.aborted ? EXIT.interrupted : exitCodeOf(result) || EXIT.failed;
}

/** Values are read as a YAML list, so that they have the types that they would have in the config. */
function parseVaried(given: string[]): Record<string, Json[]> {
  const varied = new Map<string, Json[]>();
  for (const text of given) {
    const [, key, values] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
    const list = parseDocument(`[${values ?? ''}]`);
    if (key === undefined || list.errors.length + list.warnings.length > 0)
      throw new InputError(`--vary ${text}: write KEY=A,B, such as search.poolSize=2,8`);
    if (varied.has(key)) throw new InputError(`--vary names ${key} twice. Write its values as ${key}=A,B.`);
    try {
      varied.set(key, list.toJS() as Json[]);
    } catch {
      throw new InputError(`--vary ${text}: put quotes around a value that begins with "*"`);
    }
  }
  return Object.fromEntries(varied);
}
