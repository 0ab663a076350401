import { condition, continueAsNew } from '@temporalio/workflow';
import { settle, type Card } from '../../core/merge/card';
import { MOST_RELAYED, noFindings, type RunGuidance } from '../../core/run/messages';
import { hasRollouts, type Aftermath, type Checkpoint, type Ended } from '../../core/search/search';
import { methodOf } from '../../methods/registry';
import { control, EXPLORATION_PRIORITY, rolloutActivities } from '../activity-proxies';
import type { ChildInput } from '../child-input';
import { Lease } from '../leasing/lease';
import { DurableSearch } from './durable-search';

export interface SearchInput extends ChildInput {
  guidance: RunGuidance;
  clusters?: number[];
  /** What the method starts from, if not a checkpoint. */
  start?: unknown;
  /** Set when the run has started again from the store: the cards that wait for a person. */
  waiting?: Card[];
}

/** The barrier-free loop: a slot gets its next step, on the newest head, as soon as its last one ends. */
export function asyncLoop(input: SearchInput): Promise<void> {
  return runSearch(input, false);
}

/** One round: a step for each slot, all on the same head, and then a decision. */
export function round(input: SearchInput): Promise<void> {
  return runSearch(input, true);
}

async function runSearch(input: SearchInput, barrier: boolean): Promise<void> {
  const method = methodOf(input);
  let told = '';
  let isRelaying = false;
  const headline = (): string => {
    const { isPromising, concluded, version } = search.findings.standing ?? {};
    return JSON.stringify([isPromising, concluded && [concluded, version], search.stopReason]);
  };
  const lease = new Lease(input.lease, {
    hasUrgentNews: () =>
      search.findings.cards.length + search.news.length > 0 ||
      (search.findings.settlements.length > 0 && search.running === 0) ||
      search.findings.handover === true ||
      headline() !== told,
    takeNews() {
      const { findings } = search;
      if (isRelaying) findings.relayed = search.unheard.splice(0).slice(-MOST_RELAYED).map(withoutPlan);
      told = headline();
      search.findings = { ...noFindings(), standing: findings.standing };
      return { findings, news: search.news.splice(0), stopReason: search.stopReason };
    },
  });
  const activities = rolloutActivities(input, EXPLORATION_PRIORITY);
  const search: DurableSearch<unknown> = new DurableSearch(input, {
    ...input,
    lease,
    activities: () => activities,
    async continueFrom(start) {
      await lease.close();
      return continueAsNew<typeof asyncLoop>({ ...input, start, guidance: search.latest });
    },
  });

  if (input.start === undefined) search.lastCheckpoint = await control.loadCheckpoint(input.scope.run);
  const checkpoint = search.lastCheckpoint?.value;
  const aftermath = input.waiting && (await aftermathOf(search, input, checkpoint, input.waiting));
  if (aftermath === undefined) void search.inherit(checkpoint?.open ?? []);

  const state = input.start ?? checkpoint?.state;
  let hasSuccessor = await method.search(search, { state, barrier, aftermath });
  // If the run ended while the checkpoint was written, the edits are settled here after all.
  if (hasSuccessor && lease.ended)
    hasSuccessor = await method.search(search, { state: search.lastCheckpoint?.value.state, barrier: false });

  // Continuing as new would have to wait for the slowest step, with every other slot idle. So a successor starts from
  // the checkpoint, and takes each slot as it comes free.
  isRelaying = hasSuccessor;
  search.findings.handover = hasSuccessor && search.running > 0;
  await condition(() => search.running === 0);
  if (!hasSuccessor) {
    const late = search.unheard.flatMap((each) => (hasRollouts(each) ? [] : each.log));
    search.findings.settlements.push(
      ...late.flatMap(({ cards, refused }) => [
        ...refused,
        ...settle(cards, 'untried', 'the run ended first'),
      ]),
    );
  }
  await lease.close({});
}

/** Its log says what a step did, and its plan is most of its size. */
function withoutPlan(ended: Ended): Ended {
  return hasRollouts(ended) ? { ...ended, step: { ...ended.step, cards: {}, variants: [] } } : ended;
}

async function aftermathOf(
  search: DurableSearch<unknown>,
  { scope }: SearchInput,
  checkpoint: Checkpoint | undefined,
  waiting: Card[],
): Promise<Aftermath> {
  const ended = await search.replay({ open: checkpoint?.open ?? [], lastStep: checkpoint?.lastStep ?? 0 });
  const known = [
    ...(checkpoint?.cards ?? []),
    ...ended.flatMap((each) =>
      hasRollouts(each)
        ? []
        : [...each.log.cards.map(({ id }) => id), ...each.log.refused.map(({ card }) => card)],
    ),
  ];
  return {
    ended,
    waiting,
    ...(await control.recallCards({
      ...scope,
      known,
      waiting: waiting.map(({ id }) => id),
      hasCheckpoint: checkpoint !== undefined,
    })),
  };
}
