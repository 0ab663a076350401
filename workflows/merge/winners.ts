// From a proven pool to a commit: learned verifier → oracle → approval → rebase → prepare → decide → publish.
import type { Objection, Rebase } from '../../activities/library/prepare';
import { ageOf } from '../../core/artifacts/artifact';
import { featuresOf, isVetoed } from '../../core/governance/verifier';
import { blastRadiusOf, byUrgency } from '../../core/merge/audits';
import { settle } from '../../core/merge/card';
import type { Ticket, Verdict } from '../../core/merge/messages';
import { refileOvertaken } from '../../core/merge/pool';
import {
  announce,
  artifactsOf,
  dropWinner,
  headFor,
  issueTicket,
  mayEvaluate,
  poolOf,
  stageOf,
  type Member,
  type MergeState,
  type Winner,
} from '../../core/merge/state';
import { refOf, type MergeContext } from './context';
import { append, record } from './records';

/** Takes a winner one step on. False if it has to wait. */
export async function advance(context: MergeContext, member: Member, winner: Winner): Promise<boolean> {
  const { state } = context;
  const stage = stageOf(state, member, winner);
  const mayTry = !member.paused && mayEvaluate(state, member, winner.pool);
  if (stage === 'oracle' && mayTry) consultOracle(state, member, winner);
  else if (isHeldBack(state, winner)) return false;
  else if (stage === 'rebase' && mayTry) await rebase(context, member, winner);
  else if (stage === 'commit') await commit(context, member, winner);
  else return false;
  return true;
}

/** While a rebased winner is being tried, its head stays still, so that it can't be overtaken again and again. */
function isHeldBack(state: MergeState, winner: Winner): boolean {
  return state.members
    .flatMap(({ tickets }) => Object.values(tickets))
    .some(
      ({ purpose, parked, head }) =>
        purpose === 'rebase' && !parked && artifactsOf(winner.pool).some((id) => Object.hasOwn(head, id)),
    );
}

function featuresOfWinner({ library }: MergeState, { tally, cards, pool }: Winner): number[] {
  return featuresOf(tally, cards, blastRadiusOf(library, artifactsOf(pool)));
}

function ticketFor(
  { cards, diff }: Winner,
  terms: Pick<Ticket, 'purpose' | 'head'>,
  snapshot: Winner['snapshot'],
): Omit<Ticket, 'epoch'> {
  return { ...terms, cards, candidate: { snapshot, diff } };
}

function consultOracle(state: MergeState, member: Member, winner: Winner): void {
  if (isVetoed(state.library.oracleSamples, featuresOfWinner(state, winner), state.vetoes)) {
    state.vetoes++;
    dropWinner(state, winner);
    announce(member, settle(winner.cards, 'vetoed', 'the oracle has refused nearly all winners like it'));
  } else {
    state.vetoes = 0;
    issueTicket(
      state,
      member,
      winner.pool,
      ticketFor(winner, { purpose: 'oracle', head: winner.head }, winner.snapshot),
    );
  }
}

export function recordOracle(
  context: MergeContext,
  winner: Winner,
  { epoch, decision, tally }: Verdict,
): Promise<void> {
  const { run, pool, diff } = winner;
  const features = featuresOfWinner(context.state, winner);
  return record(context, `oracle/${run}/${epoch}`, {
    kind: 'oracle',
    run,
    artifacts: artifactsOf(pool),
    diff,
    features,
    passed: decision === 'accept',
    tally,
  });
}

function landing(context: MergeContext, member: Member, winner: Winner): Rebase {
  return {
    run: refOf(context, member),
    head: headFor(context.state, member),
    triedOn: winner.head,
    diff: winner.diff,
    overwrite: member.landsUntried,
  };
}

/** If the pool no longer fits the head as a whole, assembling it again sorts out the cards that still do. */
function turnDown(
  state: MergeState,
  member: Member,
  winner: Winner,
  { objection, outcome }: Objection,
): void {
  dropWinner(state, winner);
  announce(
    member,
    outcome
      ? settle(winner.cards, outcome, objection)
      : refileOvertaken(poolOf(member, winner.pool), winner.cards, objection),
  );
}

async function rebase(context: MergeContext, member: Member, winner: Winner): Promise<void> {
  const input = landing(context, member, winner);
  const result = await context.activities.rebase(input);
  if ('objection' in result) return turnDown(context.state, member, winner, result);
  issueTicket(
    context.state,
    member,
    winner.pool,
    ticketFor(winner, { purpose: 'rebase', head: input.head }, result.snapshot),
  );
}

/** If the record's number goes to another writer, the winner stays and is looked at again. */
async function commit(context: MergeContext, member: Member, winner: Winner): Promise<void> {
  const { state, library, activities } = context;
  const { run, cards, diff, epoch, tally, passedOracle, approved } = winner;
  const input = landing(context, member, winner);
  const isTidying = cards.every(({ undoes }) => undoes);
  const number = state.library.records + 1;
  const operation = `commit/${run}/${epoch}`;

  const prepared = await activities.prepareCommit({
    ...input,
    passedOracle,
    approved,
    transaction: { number, operation },
  });
  const decided =
    'objection' in prepared
      ? await append(context, `abort/${operation}`, {
          kind: 'abort',
          aborted: operation,
          reason: prepared.objection,
        })
      : await append(context, operation, {
          kind: 'commit',
          run,
          dev: prepared.dev,
          diff,
          cards: cards.map(({ id }) => id),
          epoch,
          tally,
          ...(isTidying && { isTidying }),
        });
  await activities.publishRecord({ library, number });
  if (!decided) return;
  if ('objection' in prepared) return turnDown(state, member, winner, prepared);

  const head = headFor(state, member);
  dropWinner(state, winner);
  announce(
    member,
    settle(cards, 'committed').map((each) => ({ ...each, age: ageOf(head) })),
  );
  member.events.push({ type: 'committed', head, cards: cards.length, tally, isTidying });
  if (member.auditsCommits && !passedOracle) {
    const audit = {
      commit: number,
      artifacts: Object.keys(prepared.dev),
      before: input.head,
      after: head,
      diff,
      features: featuresOfWinner(state, winner),
    };
    member.audits = byUrgency(state.library, [...member.audits, audit]);
  }
}
