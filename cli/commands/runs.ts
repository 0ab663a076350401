import { pick } from 'es-toolkit/object';
import { connect, type ExportOptions, type OpenOptions, type RunApi, type RunResult } from '../../client';
import { InputError } from '../../core/errors';
import { spending } from '../../core/figures';
import { signed } from '../../core/ledger/describe';
import { isFinished } from '../../core/run/stored-status';
import { configFrom } from '../config-flags';
import { EXIT, exitCodeOf } from '../exit-codes';
import type { ChangeFlags, ConfigFlags, JsonFlag, RequireFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { progressReporter } from '../output/progress';
import { summary } from '../output/summary';
import { answer, print, say, table } from '../output/terminal';

type ReportFlags = JsonFlag & RequireFlag;
type StartFlags = ConfigFlags & ReportFlags & Pick<OpenOptions, 'id' | 'from'>;

const runNamed = async (id?: string): Promise<RunApi> => (await connect()).run(id);

export function report(result: RunResult, flags: ReportFlags): number {
  answer(flags.json, result, () => summary(result));
  const problem = result.error ?? result.pauseReason;
  if (flags.json && problem !== undefined) say(`Run ${result.id} is ${result.status}: ${problem}`);
  return exitCodeOf(result, flags.require !== undefined);
}

async function follow(
  run: RunApi,
  how: 'resume' | 'watch',
  flags: ReportFlags,
  changes?: ChangeFlags,
): Promise<number> {
  const signal = interruptSignal();
  const result = await run[how]({ ...changes, onProgress: progressReporter(), signal });
  const code = report(result, flags);
  if (!signal.aborted || isFinished(result.status)) return code;
  say(`Nothing is lost. Continue with the same command, or with: ratchet resume ${run.id}`);
  return EXIT.interrupted;
}

async function start(how: 'open' | 'submit', path: string | undefined, flags: StartFlags) {
  const [config, options] = await configFrom(path, flags);
  return (await connect())[how](config, { ...options, id: flags.id, from: flags.from });
}

export async function run(path: string | undefined, flags: StartFlags): Promise<number> {
  const { run: handle, created } = await start('open', path, flags);
  const finished = (await handle.status()).phase === 'finished';
  if (created) say(`Starting run ${handle.id}`);
  else say(finished ? `Run ${handle.id} has already finished` : `Continuing run ${handle.id}`);
  return follow(handle, 'resume', flags);
}

export async function submit(path: string | undefined, flags: StartFlags): Promise<void> {
  const { run: handle, created } = await start('submit', path, flags);
  const { id } = handle;
  say(`Run ${id} ${created ? 'has started' : 'exists already'}. Follow it with: ratchet watch ${id}`);
  print(JSON.stringify({ id }));
}

export async function resume(id: string | undefined, flags: ChangeFlags & ReportFlags): Promise<number> {
  return follow(await runNamed(id), 'resume', flags, pick(flags, ['budget', 'concurrency']));
}

export async function watch(id: string | undefined, flags: ReportFlags): Promise<number> {
  return follow(await runNamed(id), 'watch', flags);
}

export async function status(id: string | undefined, flags: ReportFlags): Promise<number> {
  const handle = await runNamed(id);
  const result = await handle.status();
  if (result.status === 'running' && !handle.isBeingWorkedOn()) {
    say(`No process is working on this run. Continue it with: ratchet resume ${handle.id}`);
  }
  return report(result, flags);
}

export async function pause(id: string | undefined, flags: JsonFlag): Promise<void> {
  report(await (await runNamed(id)).pause(), flags);
}

export async function cancel(id: string | undefined, flags: JsonFlag): Promise<void> {
  report(await (await runNamed(id)).cancel(), flags);
}

export async function update(id: string | undefined, flags: ChangeFlags & JsonFlag): Promise<void> {
  const { budget, concurrency } = flags;
  if (budget === undefined && concurrency === undefined)
    throw new InputError('say what to change: --budget KEY=N or --concurrency N');
  report(await (await runNamed(id)).update({ budget, concurrency }), flags);
}

export async function list(flags: JsonFlag): Promise<void> {
  const results = await (await connect()).list();
  const rows = results.map(({ id, status: state, verdict, test, usage, library, createdAt }) => [
    id,
    state,
    verdict,
    test ? signed(test.gain) : '',
    spending(usage),
    library,
    createdAt.slice(0, 16).replace('T', ' '),
  ]);
  const header = ['RUN', 'STATUS', 'VERDICT', 'GAIN', 'COST', 'LIBRARY', 'STARTED (UTC)'];
  answer(flags.json, results, () =>
    rows.length === 0 ? 'There are no runs yet.' : table([header, ...rows]),
  );
}

export async function exportFiles(id: string | undefined, flags: ExportOptions & JsonFlag): Promise<void> {
  const handle = await runNamed(id);
  const exported = await handle.export(flags);
  const { verdict, tasks } = await handle.status();
  if (exported.files.every((file) => !file.changed))
    say('warning: this is the unchanged original; it holds no improvement');
  else if (exported.ref === 'best' && tasks?.train !== 0 && verdict !== 'confirmed')
    say('warning: this version has not been confirmed on the test split');
  answer(flags.json, exported, () =>
    [
      ...exported.files.map(
        ({ artifact, version, path, changed }) =>
          `Wrote ${path} (${artifact} v${version}${changed ? '' : ', unchanged'})`,
      ),
      ...(exported.outputs === undefined ? [] : [`The best node's own files are in ${exported.outputs}`]),
      ...(exported.backup === undefined ? [] : [`What it replaced is in ${exported.backup}`]),
    ].join('\n'),
  );
}
