import { own } from '../../core/collections';
import { NotFoundError } from '../../core/errors';
import { layerOf } from '../../core/governance/layers';
import type { GateView } from '../../core/merge/gate';
import { isFinished } from '../../core/run/stored-status';
import { Ledger } from '../../infra/ledger/ledger';
import { RunRecords } from '../../infra/runs/run-records';
import { readEach } from '../../infra/store/batches';
import type { Environment } from '../environment';
import { LibraryHandle, type PendingChange } from '../library/library-handle';
import { checkName } from '../runs/find-or-create';
import { isCellName, listedRuns } from '../runs/listing';

export type LibraryRow = Awaited<ReturnType<typeof rowOf>>;

export interface LibraryOverview extends LibraryRow {
  gate: GateView;
  pending: PendingChange[];
}

async function rowOf(ledger: Ledger) {
  const { declarations, dev, stable, records, looks } = await ledger.state();
  const artifacts = Object.entries(declarations).map(([id, declaration]) => ({
    id,
    layer: layerOf(declaration),
    strategy: declaration.needsProof ? 'decision policy' : declaration.strategy,
    dependsOn: declaration.dependsOn,
    dev: own(dev, id)?.version,
    stable: own(stable, id)?.version,
    isAhead: own(dev, id)?.blob !== own(stable, id)?.blob,
  }));
  return { name: ledger.name, records, artifacts, looks };
}

export async function openLedger({ archive }: Environment, name: string): Promise<Ledger> {
  const ledger = new Ledger(archive, checkName('library', name));
  if ((await ledger.records.read(1)) === undefined) throw new NotFoundError(`there is no library "${name}"`);
  return ledger;
}

export async function readLibraries({ archive }: Environment): Promise<LibraryRow[]> {
  const names = (await Ledger.names(archive)).filter((name) => !isCellName(name));
  return readEach(names, (name) => rowOf(new Ledger(archive, name)));
}

export async function readLibrary(environment: Environment, ledger: Ledger): Promise<LibraryOverview> {
  const members = (await listedRuns(ledger.archive))
    .reverse()
    .filter(({ settings }) => settings.library === ledger.name);
  const latest = await readEach(
    members,
    async ({ id }) => (await new RunRecords(ledger.archive, id).progress.last())?.value,
  );
  // Every unfinished run is told of the gate, so the one that wrote last knows best.
  const [informed] = latest
    .flatMap((record) => (record && !isFinished(record.status.status) ? [record] : []))
    .sort((a, b) => Date.parse(b.at) - Date.parse(a.at));
  return {
    ...(await rowOf(ledger)),
    gate: informed?.status.gate ?? { holder: null, queue: [] },
    pending: await new LibraryHandle(environment, ledger.name).approvals(),
  };
}
