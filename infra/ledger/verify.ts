import { messageOf, OperationError } from '../../core/errors';
import type { Entry } from '../../core/ledger/records';
import type { Hash } from '../../core/names';
import { unpackFolder } from '../sandbox/host-files';
import { hashValue } from '../store/hashing';
import { RECORDS_PER_SNAPSHOT, type Ledger } from './ledger';
import { Transactions } from './transactions';

export interface Verification {
  library: string;
  ok: boolean;
  records: number;
  blobs: number;
  /** Artifacts staged for a commit that is under way, or that the next writer will clear. */
  prepared: number;
  problems: string[];
}

function blobsOf(entry: Entry): Hash[] {
  const heads = [
    'dev' in entry ? entry.dev : {},
    'stable' in entry ? entry.stable : {},
    ...(entry.kind === 'look' ? [entry.before, entry.after] : []),
  ];
  return [
    ...heads.flatMap((head) => Object.values(head).map(({ blob }) => blob)),
    ...(entry.kind === 'open' ? [entry.splits, ...Object.values(entry.sources)] : []),
    ...(entry.kind === 'spend' ? [entry.splits] : []),
    ...(entry.kind === 'look' ? [entry.rows ?? [], entry.charges ?? []].flat() : []),
    ...(entry.kind === 'debate_end' && entry.transcript ? [entry.transcript] : []),
    ...('answer' in entry ? [entry.answer] : []),
    ...('diff' in entry ? [entry.diff] : []),
    ...(entry.kind === 'commit' ? entry.cards : []),
  ];
}

/** Checks the whole chain, every snapshot, and every blob that a record refers to. */
export async function verifyLedger(ledger: Ledger): Promise<Verification> {
  const problems: string[] = [];
  const blobs = new Set<Hash>();
  const attempt = async (where: string, check: () => Promise<unknown>): Promise<void> => {
    try {
      await check();
    } catch (error) {
      if (!(error instanceof OperationError)) throw error;
      problems.push(where + messageOf(error));
    }
  };

  // Listed before the chain is read, so that records written meanwhile aren't taken for strays.
  const numbers = await ledger.records.numbers();
  const snapshots = await ledger.snapshots.numbers();
  let records = 0;
  await attempt('', async () => {
    for await (const { record, state } of ledger.history()) {
      records = record.number;
      for (const hash of blobsOf(record.entry).filter((each) => !blobs.has(each))) {
        blobs.add(hash);
        await attempt(`record ${records}: `, () => ledger.archive.blob(hash));
      }
      for (const [id, { blob }] of Object.entries('dev' in record.entry ? record.entry.dev : {})) {
        if (state.declarations[id]?.strategy !== 'file-tree') continue;
        await attempt(`record ${records}: `, async () =>
          unpackFolder(ledger.archive, await ledger.archive.text(blob)),
        );
      }
      const number = records / RECORDS_PER_SNAPSHOT;
      const snapshot = snapshots.includes(number) ? await ledger.snapshots.read(number) : undefined;
      if (snapshot && (snapshot.hash !== hashValue(state) || hashValue(snapshot.state) !== snapshot.hash)) {
        problems.push(`snapshot ${number} does not match the records before it`);
      }
    }
    const expected = Math.max(numbers.at(-1) ?? 0, (snapshots.at(-1) ?? 0) * RECORDS_PER_SNAPSHOT);
    if (records < expected) problems.push(`record ${records + 1} of library ${ledger.name} is missing`);
  });
  const prepared = (await new Transactions(ledger).intents()).length;
  return { library: ledger.name, prepared, ok: problems.length === 0, records, blobs: blobs.size, problems };
}
