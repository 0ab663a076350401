import {
  connect,
  type ExportOptions,
  type FollowOptions,
  type OpenOptions,
  type RunApi,
  type RunResult,
} from '../../client';
import { InputError } from '../../core/errors';
import { spending } from '../../core/figures';
import { signed } from '../../core/ledger/describe';
import { configFrom } from '../config-flags';
import { EXIT, exitCodeOf } from '../exit-codes';
import type { ChangeFlags, ConfigFlags, JsonFlag, RequireFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { progressReporter } from '../output/progress';
import { summary } from '../output/summary';
import { answer, print, say, table } from '../output/terminal';

type ReportFlags = JsonFlag & RequireFlag;

export function report(result: RunResult, flags: ReportFlags): number {
  answer(flags.json, result, () => summary(result));
  const problem = result.error ?? result.pauseReason;
  if (flags.json && problem !== undefined) say(`Run ${result.id} is ${result.status}: ${problem}`);
  return exitCodeOf(result, flags.require !== undefined);
}

async function follow(
  handle: RunApi,
  flags: ReportFlags,
  how: (options: FollowOptions) => Promise<RunResult>,
): Promise<number> {
  const signal = interruptSignal();
  const result = await how({ onProgress: progressReporter(), signal });
  const code = report(result, flags);
  if (!signal.aborted || !['running', 'paused'].includes(result.status)) return code;
  say(`Nothing is lost. Continue with the same command, or with: ratchet resume ${handle.id}`);
  return EXIT.interrupted;
}

export async function run(
  path: string | undefined,
  flags: ConfigFlags & ReportFlags & Pick<OpenOptions, 'id' | 'from'>,
): Promise<number> {
  const [config, options] = await configFrom(path, flags);
  const { run: handle, created } = await (
    await connect()
  ).open(config, {
    ...options,
    id: flags.id,
    from: flags.from,
  });
  const finished = (await handle.status()).phase === 'finished';
  say(
    created
      ? `Starting run ${handle.id}`
      : finished
        ? `Run ${handle.id} has already finished`
        : `Continuing run ${handle.id}`,
  );
  return follow(handle, flags, (following) => handle.resume(following));
}

export async function submit(
  path: string | undefined,
  flags: ConfigFlags & Pick<OpenOptions, 'id' | 'from'>,
): Promise<number> {
  const [config, options] = await configFrom(path, flags);
  const { run: handle, created } = await (
    await connect()
  ).submit(config, { ...options, id: flags.id, from: flags.from });
  say(
    `Run ${handle.id} ${created ? 'has started' : 'exists already'}. Follow it with: ratchet watch ${handle.id}`,
  );
  print(JSON.stringify({ id: handle.id }));
  return EXIT.done;
}

export async function resume(id: string | undefined, flags: ChangeFlags & ReportFlags): Promise<number> {
  const handle = await (await connect()).run(id);
  return follow(handle, flags, (following) =>
    handle.resume({ ...following, budget: flags.budget, concurrency: flags.concurrency }),
  );
}

export async function watch(id: string | undefined, flags: ReportFlags): Promise<number> {
  const handle = await (await connect()).run(id);
  return follow(handle, flags, (following) => handle.watch(following));
}

export async function status(id: string | undefined, flags: ReportFlags): Promise<number> {
  const handle = await (await connect()).run(id);
  const result = await handle.status();
  if (result.status === 'running' && !handle.isBeingWorkedOn()) {
    say(`No process is working on this run. Continue it with: ratchet resume ${handle.id}`);
  }
  return report(result, flags);
}

export async function pause(id: string | undefined, flags: JsonFlag): Promise<number> {
  report(await (await (await connect()).run(id)).pause(), flags);
  return EXIT.done;
}

export async function cancel(id: string | undefined, flags: JsonFlag): Promise<number> {
  report(await (await (await connect()).run(id)).cancel(), flags);
  return EXIT.done;
}

export async function update(id: string | undefined, flags: ChangeFlags & JsonFlag): Promise<number> {
  const { budget, concurrency } = flags;
  if (budget === undefined && concurrency === undefined)
    throw new InputError('say what to change: --budget KEY=N or --concurrency N');
  report(await (await (await connect()).run(id)).update({ budget, concurrency }), flags);
  return EXIT.done;
}

export async function list(flags: JsonFlag): Promise<number> {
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
  return EXIT.done;
}

export async function exportFiles(id: string | undefined, flags: ExportOptions & JsonFlag): Promise<number> {
  const handle = await (await connect()).run(id);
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
  return EXIT.done;
}
