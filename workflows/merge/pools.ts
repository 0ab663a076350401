import { refile, takeCards } from '../../core/merge/pool';
import { announce, headFor, issueTicket, poolOf, withdraw, type Member } from '../../core/merge/state';
import { refOf, type Desk } from './effects';

/** staleness → conflict → fusion, and a ticket for whatever is left. */
export async function grantTicket(desk: Desk, member: Member, key: string): Promise<void> {
  const { state } = desk;
  const pool = poolOf(member, key);
  const head = headFor(state, member);
  const cards = takeCards(pool, member);
  const assembly = await desk.activities.assemblePool({
    run: refOf(desk, member),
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
  const { chosen, dropped, ...terms } = assembly.value;
  announce(member, dropped);
  refile(
    pool,
    cards.filter(({ id }) => !chosen.includes(id) && !dropped.some(({ card }) => card === id)),
  );
  if (chosen.length > 0)
    issueTicket(state, member, key, {
      purpose: 'trial',
      head,
      cards: cards.filter(({ id }) => chosen.includes(id)),
      ...terms,
    });
}
