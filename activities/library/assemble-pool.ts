import { z } from 'zod';
import { lagBehind, type Contents, type Declaration, type Head } from '../../core/artifacts/artifact';
import { appliedWhole, applyDiff, overwrites, type Diff } from '../../core/artifacts/diff';
import { vetResult } from '../../core/artifacts/vetting';
import { pick } from '../../core/collections';
import { choice } from '../../core/config/building-blocks';
import { required } from '../../core/errors';
import { missingAdapters } from '../../core/governance/layers';
import { settle, type Card, type Settlement } from '../../core/merge/card';
import { rankContenders, resolveConflicts, type Contender } from '../../core/merge/conflict';
import { fuseWhileFitting } from '../../core/merge/fusion';
import type { Candidate } from '../../core/merge/messages';
import { decideStaleness, type StalenessDecision } from '../../core/merge/staleness';
import type { Hash } from '../../core/names';
import { askPolicy, POLICY_SECONDS } from '../policies/ask-policy';
import { readHead, type RunContext } from '../runs/run-context';
import { diffOf, diffsOf, stageCandidate } from './cards';

const FEWEST_SECONDS = 5;

/** Cards that are neither chosen nor dropped wait for a later trial. At least one is always one or the other. */
export interface Assembly {
  chosen: Hash[];
  dropped: Settlement[];
  /** Absent if none is chosen. */
  candidate?: Candidate;
  /** The staleness policy wants a whole trial on the new head. */
  needsTrial?: boolean;
}

export interface Pool {
  head: Head;
  cards: Card[];
  declarations: Record<string, Declaration>;
}

interface Entrant extends Contender {
  id: Hash;
  rescreen: boolean;
}

/** Applies the run's staleness, conflict and fusion policies to a pool. */
export async function assemblePool(context: RunContext, pool: Pool): Promise<Assembly> {
  const { policies, artifacts } = context.spec;
  const contents = await readHead(context, pool.head);

  const entrants: Entrant[] = [];
  const dropped: Settlement[] = [];
  for (const card of pool.cards) {
    const sorted = await sortOut(context, pool, contents, card);
    if ('outcome' in sorted) dropped.push(sorted);
    else entrants.push(sorted);
  }
  if (entrants.length === 0) return { chosen: [], dropped };

  const ranked =
    typeof policies.conflict === 'string'
      ? rankContenders(policies.conflict, entrants)
      : await select(context, 'conflict', entrants);
  // The other cards were written for the old contract, so a breaking one is tried alone.
  const winners = resolveConflicts(
    ranked[0]?.diff.breaking ? ranked.slice(0, 1) : ranked.filter(({ diff }) => !diff.breaking),
  );
  const wanted =
    typeof policies.fusion === 'string'
      ? winners.slice(0, policies.fusion === 'none' ? 1 : undefined)
      : await select(context, 'fusion', winners);
  // Two passages may overlap without sharing a key.
  const fits = (diff: Diff): boolean =>
    vetResult(diff, contents, artifacts) === undefined &&
    (overwrites(contents, diff, artifacts) || appliedWhole(contents, diff, artifacts) !== undefined);
  const fused = fuseWhileFitting(wanted, fits);
  const chosen = fused.length > 0 ? fused : wanted.slice(0, 1);
  const diffs = chosen.map(({ diff }) => diff);
  return {
    chosen: chosen.map(({ id }) => id),
    dropped,
    candidate: await stageCandidate(context, contents, diffs),
    needsTrial: chosen.some(({ rescreen }) => rescreen),
  };
}

/** The candidate that is left once a trial has dropped some of its cards. */
export async function restage(context: RunContext, input: { head: Head; cards: Hash[] }): Promise<Candidate> {
  return stageCandidate(context, await readHead(context, input.head), await diffsOf(context, input.cards));
}

async function sortOut(
  context: RunContext,
  { head, cards, declarations }: Pool,
  contents: Contents,
  card: Card,
): Promise<Entrant | Settlement> {
  const { artifacts } = context.spec;
  const drop = (...why: [Settlement['outcome'], string]): Settlement =>
    required(settle([card], ...why)[0], 'settlement');
  const diff = await diffOf(context, card.id);
  const changed = applyDiff(contents, diff, artifacts);
  if (card.artifacts.every((id) => changed[id] === contents[id]))
    // A merge workflow that was lost may have committed this very card, and never said so.
    return (await isCommitted(context, card))
      ? { card: card.id, outcome: 'committed' }
      : drop('duplicate', 'the head already has this edit');

  const relied = card.artifacts.flatMap((id) => [id, ...(artifacts[id]?.dependsOn ?? [])]);
  if (relied.some((id) => head[id]?.contract !== card.base[id]?.contract))
    return drop('stale', 'a contract that it relies on has changed');

  const [unadapted] = missingAdapters(diff, declarations);
  if (unadapted !== undefined)
    return drop('no-adapter', `the library's ${unadapted} relies on the contract that it breaks`);
  // These would never land in a busy library if other artifacts' commits counted against them.
  const lag = lagBehind(head, diff.breaking || !card.proof ? pick(card.base, relied) : card.base);
  const isOvertaken = overwrites(contents, diff, artifacts);
  const decision = await staleness(
    context,
    { lag, overwrites: isOvertaken, breaking: diff.breaking },
    cards.length,
  );
  if (decision === 'drop') {
    return isOvertaken
      ? drop('conflict', 'the text that it rewrites has been rewritten since')
      : drop('stale', `the head is ${lag} versions further`);
  }
  const refusal = vetResult(diff, contents, artifacts);
  if (refusal) return drop(refusal.refused, 'it no longer fits the head');
  return { id: card.id, diff, gain: card.gain, rescreen: decision === 'rescreen' };
}

async function isCommitted({ ledger }: RunContext, { id }: Card): Promise<boolean> {
  for await (const { record } of ledger.history())
    if (record.entry.kind === 'commit' && record.entry.cards.includes(id)) return true;
  return false;
}

/** The library waits for the answers, so a pool's cards share the policy's time. */
async function staleness(
  context: RunContext,
  request: Parameters<typeof decideStaleness>[1],
  cards: number,
): Promise<StalenessDecision> {
  const policy = context.spec.policies.staleness;
  if (typeof policy === 'string') return decideStaleness(policy, request);
  if (request.lag === 0) return 'keep';
  const schema = z.object({ decision: choice(['keep', 'rescreen', 'drop']) });
  const seconds = Math.max(FEWEST_SECONDS, Math.ceil(POLICY_SECONDS / cards));
  return (await askPolicy(context, 'staleness', request, schema, seconds)).decision;
}

/** A user's policy names the cards that it wants, best first. */
async function select(
  context: RunContext,
  name: 'conflict' | 'fusion',
  entrants: Entrant[],
): Promise<Entrant[]> {
  const cards = entrants.map(({ id, diff, gain }) => ({ id, gain, edits: diff.edits }));
  const id = z
    .string()
    .refine((given) => entrants.some((entrant) => entrant.id === given), 'is not the id of one of the cards');
  const reply = await askPolicy(
    context,
    name,
    { cards },
    z.object({ cards: z.array(id).min(1, 'must name at least one card') }),
  );
  return [...new Set(reply.cards)].flatMap((given) => entrants.filter((entrant) => entrant.id === given));
}
