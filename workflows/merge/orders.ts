// What people ask of a library. Each order is one ledger record, which says who gave it and why.
import { filterValues, mapValues, own, pick } from '../../core/collections';
import { required } from '../../core/errors';
import { boundTogether } from '../../core/governance/layers';
import { isFamily } from '../../core/ledger/challengers';
import { splitsContract, type LibraryState } from '../../core/ledger/library';
import type { Entry } from '../../core/ledger/records';
import { settle } from '../../core/merge/card';
import type { MergeRequest } from '../../core/merge/messages';
import type { Answer, Order } from '../../core/merge/orders';
import {
  announce,
  dropWinner,
  memberOf,
  stageOf,
  winnersOf,
  type Member,
  type MergeState,
  type Winner,
} from '../../core/merge/state';
import { promoteOnProof } from './challengers';
import { askToRejoin, type MergeContext } from './context';
import { append, record } from './records';

export async function obey(context: MergeContext, order: Order): Promise<Answer> {
  const { library, activities } = context;
  const known = await activities.answerTo({ library, order: order.id });
  if (known) return known;
  return activities.recordAnswer({ library, order: order.id, answer: await carryOut(context, order) });
}

function carryOut(context: MergeContext, order: Order): Promise<Answer> {
  if ('diff' in order) return review(context, order);
  return order.action === 'spend' ? spend(context, order) : moveStable(context, order);
}

async function spend(
  context: MergeContext,
  { id, run, by, reason }: Extract<Order, { action: 'spend' }>,
): Promise<Answer> {
  const { state, library, activities } = context;
  if (isFamily(state.library)) return { refusal: "a family's hidden scenarios are never shown" };
  while (true) {
    const spent = await activities.planSpending({ library, run, splits: state.library.splits });
    if (await append(context, `order/${id}`, { kind: 'spend', run, ...spent, by, reason }))
      return { record: state.library.records };
  }
}

async function review(
  context: MergeContext,
  { id, action, diff, run, artifacts, by, reason }: Extract<Order, { diff: string }>,
): Promise<Answer> {
  const { state, library, activities } = context;
  const member = memberOf(state, run);
  const winner =
    member &&
    winnersOf(state, member).find(
      (each) => each.diff === diff && stageOf(state, member, each) === 'approval',
    );
  // A run whose workflows were lost finds the decision in the ledger when it joins again.
  const isWaiting = member
    ? winner !== undefined
    : (await activities.reviewOf({ library, run, diff })) === undefined;
  if (!isWaiting) return { refusal: 'that change no longer waits for approval' };
  const approved = action === 'approve';
  await record(context, `order/${id}`, { kind: 'review', run, artifacts, diff, approved, by, reason });
  if (member && winner) applyReview(state, member, winner, approved);
  else await askToRejoin(context, run);
  return { record: state.library.records };
}

function applyReview(state: MergeState, member: Member, winner: Winner, approved: boolean): void {
  winner.approved = approved;
  if (approved) return;
  dropWinner(state, winner);
  announce(member, settle(winner.cards, 'declined', 'a person rejected it; "ratchet log" has the record'));
}

/** A change that had passed its trial and the oracle waits again, unless someone has decided meanwhile. */
export async function reinstate(
  context: MergeContext,
  member: Member,
  { artifacts, ...change }: Extract<MergeRequest, { type: 'join' }>['waiting'][number],
): Promise<void> {
  const { state, library, activities } = context;
  const winner = {
    ...change,
    run: member.run,
    pool: artifacts.join('+'),
    epoch: ++state.epoch,
    passedOracle: true,
  };
  state.winners.push(winner);
  const approved = await activities.reviewOf({ library, run: member.run, diff: change.diff });
  if (approved !== undefined) applyReview(state, member, winner, approved);
}

async function moveStable(
  context: MergeContext,
  order: Extract<Order, { action: 'promote' | 'rollback' }>,
): Promise<Answer> {
  if (order.action === 'promote' && isFamily(context.state.library)) return promoteOnProof(context, order);
  if (order.action === 'promote' && order.receipt !== undefined)
    return { refusal: 'a receipt is only for a decision policy' };
  while (true) {
    const { library } = context.state;
    const entry =
      order.action === 'promote'
        ? promotion(library, order)
        : rollback(library, await context.activities.previousStable(context.library), order);
    if (typeof entry === 'string') return { refusal: entry };
    if (await append(context, `order/${order.id}`, entry)) return { record: context.state.library.records };
  }
}

function promotion(
  library: LibraryState,
  { head, by, reason }: Extract<Order, { action: 'promote' }>,
): Entry | string {
  const stable = filterValues(head, ({ blob }, id) => blob !== own(library.stable, id)?.blob);
  if (Object.keys(stable).length === 0) return 'stable already has that content';
  return splitsContract(library, head)
    ? 'it would part a contract from an artifact that relies on it'
    : { kind: 'promote', stable, by, reason };
}

/** `dev` goes back too, or the next run would promote the same thing again. */
function rollback(
  library: LibraryState,
  stable: LibraryState['stable'],
  { by, reason }: Order,
): Entry | string {
  if (Object.keys(stable).length === 0) return 'stable has no promotion left to take back';
  const restored = pick(
    { ...library.stable, ...stable },
    boundTogether(library.declarations, Object.keys(stable)),
  );
  const differing = filterValues(restored, ({ blob }, id) => blob !== own(library.dev, id)?.blob);
  const dev = mapValues(differing, ({ blob, contract }, id) => ({
    version: required(own(library.dev, id), id).version + 1,
    blob,
    contract,
  }));
  return { kind: 'rollback', stable, dev, by, reason };
}
