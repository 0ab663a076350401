import { join } from 'node:path';
import { pick } from 'es-toolkit/object';
import { kebabCase } from 'es-toolkit/string';
import { connect, type ExportOptions, type OpenOptions, type RunApi, type RunResult } from '../../client';
import { migrated, type Migration } from '../../client/config/migration';
import { writeLock } from '../../client/ship/lock-file';
import { LOCK_FILE } from '../../client/ship/release';
import { InputError } from '../../core/errors';
import { spending } from '../../core/figures';
import { signed } from '../../core/ledger/describe';
import { isFinished } from '../../core/run/stored-status';
import { describeReach } from '../../core/statistics/reach';
import { configFrom } from '../config-flags';
import { EXIT, exitCodeOf } from '../exit-codes';
import type { ChangeFlags, ConfigFlags, JsonFlag, RequireFlag } from '../flags';
import { interruptSignal } from '../interrupts';
import { progressReporter } from '../output/progress';
import { summary } from '../output/summary';
import { answer, print, say, table } from '../output/terminal';

type ReportFlags = JsonFlag & RequireFlag;
type ExportFlags = ExportOptions & JsonFlag & { lock?: boolean };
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

async function start(
  how: 'open' | 'submit',
  path: string | undefined,
  flags: StartFlags,
  migration?: Migration,
) {
  const [config, { amend }] = await configFrom(path, flags);
  const amended: typeof amend = (source) => (migration ? migrated(amend(source), migration) : amend(source));
  return (await connect())[how](config, { amend: amended, id: flags.id, from: flags.from });
}

async function startAndFollow(
  path: string | undefined,
  flags: StartFlags,
  migration?: Migration,
): Promise<number> {
  const { run: handle, created } = await start('open', path, flags, migration);
  const { phase, reach } = await handle.status();
  if (created) say(`Starting run ${handle.id}`);
  else say(phase === 'finished' ? `Run ${handle.id} has already finished` : `Continuing run ${handle.id}`);
  if (created && reach?.tasks) say(`Its test will have up to ${describeReach(reach).join('\n  ')}`);
  return follow(handle, 'resume', flags);
}

export function run(path: string | undefined, flags: StartFlags): Promise<number> {
  return startAndFollow(path, flags);
}

export function migrate(path: string | undefined, flags: StartFlags & Migration): Promise<number> {
  return startAndFollow(path, flags, pick(flags, ['to', 'margin', 'price', 'baseUrl']));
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

async function exportLock(id: string | undefined, { to, json, ...flags }: ExportFlags): Promise<void> {
  const other = (['ref', 'git', 'force', 'inPlace'] as const).find(
    (key) => flags[key] && flags[key] !== 'stable',
  );
  if (other)
    throw new InputError(`a lock file holds stable, so --${kebabCase(other)} has no meaning with --lock`);
  const ratchet = await connect();
  const library = id === undefined ? undefined : (await (await ratchet.run(id)).status()).library;
  const release = await (await ratchet.library(library)).release();
  const file = await writeLock(release, to?.endsWith('.json') ? to : join(to ?? '.', LOCK_FILE));
  const versions = Object.entries(release.artifacts).map(
    ([artifact, { version }]) => `${artifact} v${version}`,
  );
  answer(
    json,
    { library: release.library, file },
    () => `Wrote ${file} (${release.library}: ${versions.join(', ')})`,
  );
}

export async function exportFiles(id: string | undefined, flags: ExportFlags): Promise<void> {
  if (flags.lock) return exportLock(id, flags);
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
