import { z } from 'zod';
import {
  lagBehind,
  snapshotOf,
  type Contents,
  type Declaration,
  type Head,
} from '../../core/artifacts/artifact';
import { applyDiff, overwrites, type Diff } from '../../core/artifacts/diff';
import { vetResult } from '../../core/artifacts/vetting';
import { pick } from '../../core/collections';
import { choice } from '../../core/config/building-blocks';
import { required } from '../../core/errors';
import { missingAdapters } from '../../core/governance/layers';
import { settle, type Card, type Settlement } from '../../core/merge/card';
import { rankContenders, resolveConflicts, type Contender } from '../../core/merge/conflict';
import { fuseWhileFitting, rivalGroups } from '../../core/merge/fusion';
import type { Ticket } from '../../core/merge/messages';
import { decideStaleness, type StalenessDecision } from '../../core/merge/staleness';
import type { Hash, RunRef } from '../../core/names';
import type { ModuleRef } from '../../core/run/spec';
import { askPolicy, ruling, type Ruling } from '../policies/ruling';
import { openRun, readContents, type RunContext } from '../runs/run-context';
import type { Services } from '../services';
import { diffOf, stageCandidate } from './cards';

/** Cards that are neither chosen nor dropped wait for a later trial. At least one is always one or the other. */
export interface Assembly extends Pick<Ticket, 'rescreen' | 'rivals' | 'candidate'> {
  chosen: Hash[];
  dropped: Settlement[];
}

interface Entrant extends Contender {
  id: Hash;
  rescreen: boolean;
}

/** Applies the run's staleness, conflict and fusion policies to a pool. */
export function assemblePool(
  services: Services,
  input: { run: RunRef; head: Head; cards: Card[]; declarations: Record<string, Declaration> },
): Promise<Ruling<Assembly>> {
  return ruling(async () => {
    const context = await openRun(services, input.run);
    const { policies, artifacts } = context.spec;
    const contents = await readContents(context, snapshotOf(input.head));

    const entrants: Entrant[] = [];
    const dropped: Settlement[] = [];
    for (const card of input.cards) {
      const sorted = await sortOut(context, input, contents, card);
      if ('outcome' in sorted) dropped.push(sorted);
      else entrants.push(sorted);
    }
    if (entrants.length === 0) return { chosen: [], dropped, rescreen: [], rivals: [] };

    const ranked =
      typeof policies.conflict === 'string'
        ? rankContenders(policies.conflict, entrants)
        : await select('conflict', policies.conflict, entrants);
    // The other cards were written for the old contract, so a breaking one is tried alone.
    const { winners, losers } = resolveConflicts(
      ranked[0]?.diff.breaking ? ranked.slice(0, 1) : ranked.filter(({ diff }) => !diff.breaking),
    );
    const wanted =
      typeof policies.fusion === 'string'
        ? winners.slice(0, policies.fusion === 'none' ? 1 : undefined)
        : await select('fusion', policies.fusion, winners);
    const fused = fuseWhileFitting(wanted, (diff) => vetResult(diff, contents, artifacts) === undefined);
    const rivals = policies.fusion === 'model' ? rivalGroups(fused, losers) : [];

    const chosen = [...new Set([...fused, ...rivals.flat()])];
    const idsOf = (list: Entrant[]): Hash[] => list.map(({ id }) => id);
    const rescreen = idsOf(chosen.filter((each) => each.rescreen));
    const isFree = rescreen.length === 0 && rivals.length === 0;
    const candidate = isFree
      ? await stageCandidate(
          context,
          contents,
          fused.map(({ diff }) => diff),
        )
      : undefined;
    return { chosen: idsOf(chosen), dropped, rescreen, rivals: rivals.map(idsOf), candidate };
  });
}

async function sortOut(
  context: RunContext,
  { head, declarations }: { head: Head; declarations: Record<string, Declaration> },
  contents: Contents,
  card: Card,
): Promise<Entrant | Settlement> {
  const { artifacts } = context.spec;
  const drop = (...why: [Settlement['outcome'], string]): Settlement =>
    required(settle([card], ...why)[0], 'settlement');
  const diff = await diffOf(context, card);
  const changed = applyDiff(contents, diff, artifacts);
  if (card.artifacts.every((id) => changed[id] === contents[id]))
    return drop('duplicate', 'the head already has this edit');

  const relied = card.artifacts.flatMap((id) => [id, ...(artifacts[id]?.dependsOn ?? [])]);
  if (relied.some((id) => head[id]?.contract !== card.base[id]?.contract))
    return drop('stale', 'a contract that it relies on has changed');

  const [unadapted] = missingAdapters(diff, declarations);
  if (unadapted !== undefined)
    return drop('no-adapter', `the library's ${unadapted} relies on the contract that it breaks`);
  // These would never land in a busy library if other artifacts' commits counted against them.
  const lag = lagBehind(head, diff.breaking || card.unscreened ? pick(card.base, relied) : card.base);
  const isOvertaken = overwrites(contents, diff, artifacts);
  const decision = await staleness(context, diff, lag, isOvertaken);
  if (decision === 'drop') {
    return isOvertaken
      ? drop('conflict', 'the text that it rewrites has been rewritten since')
      : drop('stale', `the head is ${lag} versions further`);
  }
  const refusal = vetResult(diff, contents, artifacts);
  if (refusal) return drop(refusal.refused, 'it no longer fits the head');
  return {
    id: card.id,
    diff,
    gain: card.gain,
    rescreen: decision === 'rescreen' || card.unscreened === true,
  };
}

async function staleness(
  { spec }: RunContext,
  { breaking }: Diff,
  lag: number,
  overwrites: boolean,
): Promise<StalenessDecision> {
  const policy = spec.policies.staleness;
  const request = { lag, overwrites, breaking };
  if (typeof policy === 'string') return decideStaleness(policy, request);
  if (lag === 0) return 'keep';
  return (
    await askPolicy(
      'staleness',
      policy,
      request,
      z.object({ decision: choice(['keep', 'rescreen', 'drop']) }),
    )
  ).decision;
}

/** A user's policy names the cards that it wants, best first. */
async function select(name: string, policy: ModuleRef, entrants: Entrant[]): Promise<Entrant[]> {
  const cards = entrants.map(({ id, diff, gain }) => ({ id, gain, edits: diff.edits }));
  const id = z
    .string()
    .refine((given) => entrants.some((entrant) => entrant.id === given), 'is not the id of one of the cards');
  const reply = await askPolicy(
    name,
    policy,
    { cards },
    z.object({ cards: z.array(id).min(1, 'must name at least one card') }),
  );
  return [...new Set(reply.cards)].flatMap((given) => entrants.filter((entrant) => entrant.id === given));
}
