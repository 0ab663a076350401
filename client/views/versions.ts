// A ledger's records, and for each what it changed and what admitted it.
import type { Head } from '../../core/artifacts/artifact';
import { mapValues, pick } from '../../core/collections';
import { NotFoundError } from '../../core/errors';
import { canonicalJson } from '../../core/json';
import type { Entry, LedgerRecord } from '../../core/ledger/records';
import type { TestResult } from '../../core/statistics/confirmation';
import { chanceOfGain } from '../../core/statistics/tally';
import { clipped } from '../../core/text';
import type { Ledger } from '../../infra/ledger/ledger';
import { shortTrialName } from '../../infra/runs/run-records';
import { readEach } from '../../infra/store/batches';
import { describeEntry, METHODS } from '../../methods/registry';
import { diffHeads, type ArtifactDiff } from '../library/diffs';
import { readProposal, type Proposal } from './proposals';
import { eventsOf, pageOf, recordsOf, type Page, type RunSource } from './sources';

export type RecordRow = ReturnType<typeof rowOf>;

export interface Version extends RecordRow {
  diffs: ArtifactDiff[];
  /** P(Δ > 0) on the trial's pairs. */
  chance?: number;
  test?: TestResult;
  proposals: Proposal[];
  /** What the oracle, an audit or a person said of the same change. */
  rulings: RecordRow[];
  /** The trial that it won, in its run. */
  trial?: string;
}

const RECORDS_IN_PAGE = 50;
const MOST_PATCH_CHARS = 300_000;

/** `dev` and `stable` are the versions that it moved each branch to. */
function rowOf({ number, at, entry }: LedgerRecord) {
  const versions = (head: Head): Record<string, number> => mapValues(head, ({ version }) => version);
  return {
    number,
    at,
    kind: entry.kind,
    summary: describeEntry(entry),
    run: 'run' in entry ? entry.run : undefined,
    dev: versions('dev' in entry ? entry.dev : {}),
    stable: versions('stable' in entry ? entry.stable : {}),
    tally: 'tally' in entry ? entry.tally : undefined,
  };
}

/** Latest first. With a run, only those in which it moved a branch. */
export async function readRecordRows(ledger: Ledger, page: number, run?: string): Promise<Page<RecordRow>> {
  const moves = (entry: Entry): boolean =>
    Object.keys({ ...('dev' in entry && entry.dev), ...('stable' in entry && entry.stable) }).length > 0;
  const records = (await recordsOf(ledger)).filter(({ entry }) =>
    run === undefined
      ? !Object.values(METHODS).some(({ summary }) => summary?.hidesEntry?.(entry))
      : 'run' in entry && entry.run === run && moves(entry),
  );
  const shown = pageOf(records.reverse(), page, RECORDS_IN_PAGE);
  return { ...shown, rows: shown.rows.map(rowOf) };
}

export async function readVersion(ledger: Ledger, number: number): Promise<Version> {
  const records = await recordsOf(ledger);
  const record = records[number - 1];
  if (record === undefined) throw new NotFoundError(`library ${ledger.name} has no record ${number}`);
  const { entry } = record;
  const row = rowOf(record);
  const [before, after] = await Promise.all([ledger.stateAt(number - 1), ledger.stateAt(number)]);
  const branch = Object.keys(row.dev).length > 0 ? 'dev' : 'stable';
  const moved = Object.keys(row[branch]);
  const [from, to] = [pick(before[branch], moved), pick(after[branch], moved)];
  const diffs = await diffHeads(ledger.archive, after.declarations, from, to);
  const isRuling = ({ entry: other }: LedgerRecord): boolean =>
    entry.kind === 'commit' && other.kind !== 'commit' && 'diff' in other && other.diff === entry.diff;
  return {
    ...row,
    diffs: diffs.map((diff) => ({ ...diff, patch: clipped(diff.patch, MOST_PATCH_CHARS) })),
    chance: row.tally && chanceOfGain(row.tally),
    test: entry.kind === 'confirmation' ? entry.test : undefined,
    proposals: await readEach(entry.kind === 'commit' ? entry.cards : [], (card) =>
      readProposal(ledger.archive, card),
    ),
    rulings: records.filter(isRuling).map(rowOf),
  };
}

export async function readRunVersion(source: RunSource, number: number): Promise<Version> {
  const version = await readVersion(source.ledger, number);
  if (version.run !== source.spec.id)
    throw new NotFoundError(`record ${number} is not of run ${source.spec.id}`);
  const won = (await eventsOf(source)).find(
    (event) =>
      event.type === 'trial' &&
      event.decision === 'accept' &&
      canonicalJson(event.tally) === canonicalJson(version.tally ?? null),
  );
  return { ...version, trial: won?.type === 'trial' ? shortTrialName(won.trial) : undefined };
}
