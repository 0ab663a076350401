import { sameContent } from '../../core/artifacts/artifact';
import { refile, takeCards } from '../../core/merge/pool';
import { announce, headFor, issueTicket, poolOf, withdraw, type Member } from '../../core/merge/state';
import { refOf, type MergeContext } from './context';

/** staleness → conflict → fusion, and whatever is left has won, or gets a ticket for its trial. */
export async function grantTicket(context: MergeContext, member: Member, key: string): Promise<void> {
  const { state } = context;
  const pool = poolOf(member, key);
  const head = headFor(state, member);
  const cards = takeCards(pool);
  const assembly = await context.activities.assemblePool({
    run: refOf(context, member),
    head,
    cards,
    declarations: state.library.declarations,
  });
  if ('failure' in assembly) {
    refile(pool, cards);
    withdraw(state, member);
    member.events.push({ type: 'refused', reason: assembly.failure });
    return;
  }
  const { chosen, dropped, candidate, needsTrial } = assembly.value;
  announce(member, dropped);
  refile(
    pool,
    cards.filter(({ id }) => !chosen.includes(id) && !dropped.some(({ card }) => card === id)),
  );
  if (candidate === undefined) return;

  const taken = cards.filter(({ id }) => chosen.includes(id));
  const tally = taken[0]?.proof;
  const isProven = tally && taken.every(({ proof }) => proof) && !needsTrial && !member.triesAll;
  const hasMoved = !member.landsUntried && taken.some(({ base }) => !sameContent(base, head));
  if (isProven && !hasMoved)
    state.winners.push({
      run: member.run,
      pool: key,
      epoch: ++state.epoch,
      head,
      cards: taken,
      ...candidate,
      tally,
    });
  else
    issueTicket(state, member, key, {
      purpose: isProven ? 'rebase' : 'trial',
      head,
      cards: taken,
      candidate,
    });
}
