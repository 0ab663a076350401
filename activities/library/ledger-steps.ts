import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import { applyDiff, currentValue, touchedBy, type Diff } from '../../core/artifacts/diff';
import { vetResult } from '../../core/artifacts/vetting';
import { mapValues, pick } from '../../core/collections';
import { required } from '../../core/errors';
import type { LibraryState } from '../../core/ledger/library';
import type { Draft, LedgerRecord } from '../../core/ledger/records';
import type { Hash, LibraryRef, RunRef } from '../../core/names';
import { Ledger } from '../../infra/ledger/ledger';
import { hashValue } from '../../infra/store/hashing';
import { openRun, readContents, storeContents } from '../runs/run-context';
import type { Services } from '../services';

function ledgerOf(services: Services, { tenant, name }: LibraryRef): Ledger {
  return new Ledger(services.archive(tenant), name);
}

export function readLibrary(services: Services, library: LibraryRef): Promise<LibraryState> {
  return ledgerOf(services, library).state();
}

export function appendRecord(
  services: Services,
  input: { library: LibraryRef; draft: Draft },
): Promise<LedgerRecord> {
  return ledgerOf(services, input.library).append(input.draft);
}

export function questionOf(
  _: Services,
  { before, after, testRows }: { before: Head; after: Head; testRows: Hash },
): Promise<Hash> {
  return Promise.resolve(hashValue([snapshotOf(before), snapshotOf(after), testRows]));
}

export interface CommitInput {
  run: RunRef;
  head: Head;
  triedOn: Head;
  diff: Hash;
  /** Land even on a key that has been rewritten since the trial. */
  overwrite: boolean;
}

/** Stages the new content of each touched artifact. Nobody sees it until a ledger record names it. */
export async function prepareCommit(
  services: Services,
  input: CommitInput,
): Promise<{ dev: Head } | { refusal: string }> {
  const context = await openRun(services, input.run);
  const { artifacts } = context.spec;
  const diff = await context.archive.value<Diff>(input.diff);
  const [contents, tried] = [
    await readContents(context, snapshotOf(input.head)),
    await readContents(context, snapshotOf(input.triedOn)),
  ];

  const changed = applyDiff(contents, diff, artifacts);
  const touched = touchedBy(diff).filter((id) => changed[id] !== contents[id]);
  if (touched.length === 0) return { refusal: 'the head already has these edits' };
  if (
    !input.overwrite &&
    diff.edits.some(
      (edit) => currentValue(contents, edit, artifacts) !== currentValue(tried, edit, artifacts),
    )
  ) {
    return { refusal: 'a key has been rewritten since the trial' };
  }
  const refusal = vetResult(diff, contents, artifacts);
  if (refusal) return { refusal: refusal.reason };

  const staged = await storeContents(context, pick(changed, touched));
  return {
    dev: mapValues(staged, (blob, id) => {
      const { version, contract } = required(input.head[id], id);
      return { version: version + 1, blob, contract: contract + Number(diff.breaking) };
    }),
  };
}
