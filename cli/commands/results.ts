// Reading a run task by task, and comparing two sides.
import { connect, type CompareOptions, type OrderOptions } from '../../client';
import { parseModelName } from '../../core/config/model-names';
import { InputError } from '../../core/errors';
import { shortfall, type Requirement } from '../../core/statistics/requirements';
import { describeEntry } from '../../methods/registry';
import { configFrom } from '../config-flags';
import { EXIT } from '../exit-codes';
import type { ConfigFlags, JsonFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { comparisonAsMarkdown, describeComparison } from '../output/comparison';
import { describeFailures, describeTasks, rolloutsAsCsv, sealedNote, tasksAsCsv } from '../output/rows';
import { answer, print, say } from '../output/terminal';

export async function tasks(
  id: string | undefined,
  { json, csv, rollouts }: JsonFlag & { csv?: boolean; rollouts?: boolean },
): Promise<void> {
  if (rollouts && !csv)
    throw new InputError('--rollouts goes with --csv. With --json, each task has its rollouts.');
  const rows = await (await (await connect()).run(id)).tasks();
  if (csv) for (const note of sealedNote(rows)) say(note);
  if (csv) print((rollouts ? rolloutsAsCsv : tasksAsCsv)(rows));
  else answer(json, rows, () => describeTasks(rows));
}

export async function failures(id: string | undefined, { json }: JsonFlag): Promise<void> {
  const found = await (await (await connect()).run(id)).failures();
  answer(json, found, () => describeFailures(found));
}

export async function spendTest(id: string, { json, by, reason }: JsonFlag & OrderOptions): Promise<void> {
  const record = await (await (await connect()).run(id)).spendTest({ by, reason });
  answer(
    json,
    record,
    () => `${describeEntry(record.entry)}\nAdd new rows to have a test of the same size again.`,
  );
}

interface CompareFlags extends ConfigFlags, JsonFlag, Pick<CompareOptions, 'ref' | 'split' | 'limit'> {
  config?: string;
  require?: Requirement | true;
  tolerance?: number;
  markdown?: boolean;
}

export async function compare(a: string, b: string, flags: CompareFlags): Promise<number> {
  const { ref, split, limit, tolerance } = flags;
  const requirement = flags.require === true ? 'no-worse' : flags.require;
  if (tolerance !== undefined && requirement !== 'no-worse')
    throw new InputError('--tolerance goes with --require no-worse');
  if (tolerance !== undefined && (tolerance < 0 || tolerance > 1))
    throw new InputError('--tolerance must be between 0 and 1');
  // With no config, two models need no third.
  const named = a.startsWith('model:') ? a.slice('model:'.length) : parseModelName(a, false) && a;
  const model = flags.model ?? (flags.config === undefined && flags.data !== undefined ? named : undefined);
  const [config, options] = await configFrom(flags.config, { ...flags, model });
  const signal = interruptSignal();
  const comparison = await (await connect()).compare(config, a, b, { ...options, ref, split, limit, signal });

  const reason = requirement && shortfall(comparison, requirement, tolerance);
  const check = requirement && { require: requirement, passed: reason === undefined, reason };
  const describe = flags.markdown ? comparisonAsMarkdown : describeComparison;
  answer(flags.json, { ...comparison, check }, () => describe(comparison, check));
  if (!comparison.complete) say('warning: the budget ended before every task was scored');
  if (reason !== undefined && (flags.json ?? flags.markdown))
    say(`${b} fails --require ${requirement ?? ''}: ${reason}`);
  return reason === undefined ? EXIT.done : EXIT.notConfirmed;
}
