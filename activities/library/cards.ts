import type { Contents, Head } from '../../core/artifacts/artifact';
import { applyDiff, fuse, type Diff } from '../../core/artifacts/diff';
import { partsOf } from '../../core/artifacts/parts';
import type { Card, CardRecord } from '../../core/merge/card';
import type { Candidate } from '../../core/merge/messages';
import type { Hash } from '../../core/names';
import { cardFor, type Filing } from '../../core/search/filing';
import { hashValue } from '../../infra/store/hashing';
import { readHead, storeContents, type RunContext } from '../runs/run-context';

export async function diffOf({ archive }: RunContext, card: Hash): Promise<Diff> {
  const { result } = await archive.value<CardRecord>(card);
  if ('refused' in result) throw new Error(`Card ${card} was refused and has no diff`);
  return result;
}

export function diffsOf(context: RunContext, cards: readonly Hash[]): Promise<Diff[]> {
  return Promise.all(cards.map((card) => diffOf(context, card)));
}

export async function stageCandidate(
  context: RunContext,
  contents: Contents,
  diffs: readonly Diff[],
): Promise<Candidate> {
  const diff = fuse(diffs);
  const snapshot = await storeContents(context, applyDiff(contents, diff, context.spec.artifacts));
  return { snapshot, diff: await context.archive.putValue(diff) };
}

/** Files cards in the run's store. Nothing is unquotable unless the caller says so. */
export async function filingFor(
  context: RunContext,
  { run, proposalId, base, taskIds }: Filing['record'],
  card: Filing['card'] = { kind: 'instruction', seen: [] },
): Promise<Filing> {
  return {
    contents: await readHead(context, base),
    rules: context.spec.artifacts,
    unquotable: [],
    record: { run, proposalId, base, taskIds },
    card,
    hash: hashValue,
    store: (value) => context.archive.putValue(value),
  };
}

/** For each part of the head that can be left out, in order, a card that does so. */
export async function removalCards(context: RunContext, { head }: { head: Head }): Promise<Card[]> {
  const record = { run: context.records.id, proposalId: '', base: head, taskIds: [] };
  const filing = await filingFor(context, record);
  const cards: Card[] = [];
  for (const { artifact, text, removal } of partsOf(filing.contents, filing.rules)) {
    if (removal === undefined) continue;
    const proposal = { texts: { [artifact]: text }, breaking: false };
    const id = await filing.store({ ...record, proposal, result: removal });
    cards.push(await cardFor(id, proposal, removal, filing));
  }
  return cards;
}
