import {
  snapshotOf,
  type Contents,
  type Head,
  type Revision,
  type Snapshot,
} from '../../core/artifacts/artifact';
import { applyDiff, currentValue, inverseOf, touchedBy, type Diff } from '../../core/artifacts/diff';
import { vetResult } from '../../core/artifacts/vetting';
import { mapValues, own, pick } from '../../core/collections';
import { required } from '../../core/errors';
import { brokenBy, layerOf, missingAdapters } from '../../core/governance/layers';
import type { LibraryState } from '../../core/ledger/library';
import type { Audit } from '../../core/merge/audits';
import type { Outcome } from '../../core/merge/card';
import type { Hash, RunRef } from '../../core/names';
import { Transactions, type Transaction } from '../../infra/ledger/transactions';
import { readHead, storeContents, type RunContext } from '../runs/run-context';

export interface Rebase {
  run: RunRef;
  head: Head;
  triedOn: Head;
  diff: Hash;
  /** Land even on a key that has been rewritten since the trial. */
  overwrite: boolean;
}

export interface Clearance {
  passedOracle?: boolean;
  approved?: boolean;
}

/** With an `outcome` the cards are finished. Without one, some of them may fit the head in another pool. */
export interface Objection {
  objection: string;
  outcome?: Outcome;
}

async function applied(
  context: RunContext,
  input: Rebase,
): Promise<{ diff: Diff; changed: Contents } | Objection> {
  const { artifacts } = context.spec;
  const diff = await context.archive.value<Diff>(input.diff);
  const contents = await readHead(context, input.head);
  const tried = await readHead(context, input.triedOn);
  const changed = applyDiff(contents, diff, artifacts);
  const touched = touchedBy(diff).filter((id) => changed[id] !== contents[id]);
  if (touched.length === 0) return { objection: 'the head already has these edits', outcome: 'duplicate' };

  const relied = touchedBy(diff).flatMap((id) => [id, ...(artifacts[id]?.dependsOn ?? [])]);
  const moved = (field: keyof Revision): boolean =>
    relied.some((id) => input.head[id]?.[field] !== input.triedOn[id]?.[field]);
  if (moved('contract') || (diff.breaking && moved('blob')))
    return { objection: 'a contract that it relies on has changed', outcome: 'stale' };
  const isKept = (edit: Diff['edits'][number]): boolean =>
    currentValue(contents, edit, artifacts) === currentValue(tried, edit, artifacts);
  if (!input.overwrite && !diff.edits.every(isKept))
    return { objection: 'a key has been rewritten since the trial' };
  const refusal = vetResult(diff, contents, artifacts);
  return refusal ? { objection: refusal.reason } : { diff, changed: pick(changed, touched) };
}

/** The candidate that a winner makes of a head that has moved. */
export async function rebase(
  context: RunContext,
  input: Rebase,
): Promise<{ snapshot: Snapshot } | Objection> {
  const result = await applied(context, input);
  return 'objection' in result
    ? result
    : { snapshot: { ...snapshotOf(input.head), ...(await storeContents(context, result.changed)) } };
}

/** The first phase of a commit: each artifact is checked against the ledger itself, and staged. */
export async function prepareCommit(
  context: RunContext,
  input: Rebase & Clearance & { transaction: Transaction },
): Promise<{ dev: Head } | Objection> {
  const result = await applied(context, input);
  if ('objection' in result) return result;
  const library = await context.ledger.stateAt(input.transaction.number - 1);
  const [unadapted] = missingAdapters(result.diff, library.declarations);
  if (unadapted !== undefined)
    return { objection: `${unadapted} relies on the contract that it breaks`, outcome: 'no-adapter' };

  const staged = await storeContents(context, result.changed);
  const dev = revisionsOf(staged, input.head, brokenBy(result.diff, library.declarations));
  for (const [artifact, revision] of Object.entries(dev)) {
    const objection = objectionTo(artifact, library, input);
    if (objection) return objection;
    await new Transactions(context.ledger).stage({ ...input.transaction, artifact, revision });
  }
  return { dev };
}

function objectionTo(
  id: string,
  library: LibraryState,
  { head, passedOracle, approved }: Rebase & Clearance,
): Objection | undefined {
  const declaration = required(own(library.declarations, id), `declaration of ${id}`);
  if (own(library.dev, id)?.version !== own(head, id)?.version)
    return { objection: `${id} has moved past its base version` };
  if (layerOf(declaration) === 'L0') return { objection: `${id} is frozen`, outcome: 'frozen' };
  const isCleared = (layerOf(declaration) === 'L2' || passedOracle) && (!declaration.approval || approved);
  return isCleared ? undefined : { objection: `${id} has not been cleared for L1`, outcome: 'rejected' };
}

function revisionsOf(staged: Snapshot, head: Head, broken: readonly string[]): Head {
  return mapValues(staged, (blob, id) => {
    const { version, contract } = required(head[id], id);
    return { version: version + 1, blob, contract: contract + Number(broken.includes(id)) };
  });
}

/** The revisions that undo a commit and keep what has been committed since. Empty if it can't be told apart from that. */
export async function prepareRevert(
  context: RunContext,
  { head, audit }: { head: Head; audit: Audit },
): Promise<Head> {
  const { artifacts } = context.spec;
  const diff = await context.archive.value<Diff>(audit.diff);
  const before = await readHead(context, audit.before);
  const after = await readHead(context, audit.after);
  const now = await readHead(context, head);
  const isUntouched = (id: string): boolean => now[id] === after[id];
  // Half of a contract's change can't be taken back.
  if (diff.breaking && !audit.artifacts.every(isUntouched)) return {};

  const landed = diff.edits.map((edit) => ({ ...edit, before: currentValue(before, edit, artifacts) }));
  const edits = inverseOf({ ...diff, edits: landed }, after, artifacts).edits.filter(
    (edit) => currentValue(now, edit, artifacts) === edit.before,
  );
  const undone = applyDiff(now, { edits, breaking: false }, artifacts);
  const reverted = mapValues(pick(undone, audit.artifacts), (content, id) =>
    isUntouched(id) ? required(before[id], id) : content,
  );
  const changed = Object.keys(reverted).filter((id) => reverted[id] !== now[id]);
  return revisionsOf(await storeContents(context, pick(reverted, changed)), head, brokenBy(diff, artifacts));
}
