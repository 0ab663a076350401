import { sameContent, snapshotOf } from '../../core/artifacts/artifact';
import { canonicalJson } from '../../core/json';
import { settle } from '../../core/merge/card';
import type { MergeEnvelope, MergeEvent, MergeRequest } from '../../core/merge/messages';
import { refile, takeCards } from '../../core/merge/pool';
import {
  announce,
  fileCards,
  headFor,
  issueTicket,
  memberOf,
  noticeFor,
  poolOf,
  readyPools,
  receiveVerdict,
  withdraw,
  type Member,
  type MergeState,
  type Winner,
} from '../../core/merge/state';
import type { LibraryRef } from '../../core/names';
import type { MergeEffects } from './effects';
import { LedgerWriter } from './ledger-writer';

/** The merge workflow's process. It decides and never evaluates, and does one thing at a time. */
export class MergeDesk {
  private readonly ledger: LedgerWriter;

  constructor(
    private readonly library: LibraryRef,
    private readonly state: MergeState,
    private readonly effects: MergeEffects,
  ) {
    this.ledger = new LedgerWriter(library, state, effects.activities);
  }

  async handle(envelopes: readonly MergeEnvelope[]): Promise<void> {
    for (const envelope of envelopes) await this.receive(envelope);
    do {
      await this.commitWinners();
      await this.grantTickets();
    } while (await this.notifyMembers());
  }

  /** Every member gets a notice next time. One whose workflow is gone loses its place. */
  callRoll(): void {
    for (const member of this.state.members) delete member.lastNotice;
  }

  private async receive({ run, sequence, requests }: MergeEnvelope): Promise<void> {
    if (sequence <= (memberOf(this.state, run)?.sequence ?? 0)) return;
    for (const request of requests) {
      if (request.type === 'join') {
        const refusal = await this.admit(run, request);
        if (refusal) return this.turnAway(run, sequence, refusal);
      }
      const member = memberOf(this.state, run);
      if (member === undefined)
        return request.type === 'leave' ? undefined : this.turnAway(run, sequence, { type: 'unknown' });
      member.sequence = sequence;
      await this.serve(member, request);
    }
  }

  private async turnAway(run: string, sequence: number, event: MergeEvent): Promise<void> {
    await this.effects.notify(run, { sequence, working: false, events: [event] });
  }

  private async admit(
    run: string,
    { settings }: Extract<MergeRequest, { type: 'join' }>,
  ): Promise<MergeEvent | undefined> {
    const opening = await this.ledger.open(run);
    if ('failure' in opening) return { type: 'refused', reason: opening.failure };
    this.dismiss(memberOf(this.state, run));
    const events: MergeEvent[] = [{ type: 'joined', opening }];
    this.state.members.push({
      run,
      sequence: 0,
      opening,
      ...settings,
      flush: false,
      paused: false,
      pools: {},
      tickets: {},
      events,
    });
    return undefined;
  }

  private dismiss(member: Member | undefined): void {
    if (member === undefined) return;
    withdraw(this.state, member);
    this.state.members = this.state.members.filter((other) => other !== member);
  }

  private async serve(member: Member, request: MergeRequest): Promise<void> {
    switch (request.type) {
      case 'join':
        return;
      case 'cards':
        return fileCards(member, request.cards);
      case 'pace':
        [member.flush, member.paused] = [request.flush, request.paused];
        return;
      case 'verdict':
        return receiveVerdict(this.state, member, request.verdict);
      case 'withdraw':
        // A pool that has already won is paid for, so it lands if it can without another trial.
        await this.commitWinners();
        return withdraw(this.state, member);
      case 'look':
        member.events.push(await this.ledger.look(member));
        return;
      case 'confirm':
        member.events.push(await this.ledger.confirm(member, request));
        return;
      case 'leave':
        return this.dismiss(member);
    }
  }

  /** In the order in which they won. While one is being tried again, those behind it wait. */
  private async commitWinners(): Promise<void> {
    for (const winner of [...this.state.winners]) {
      const member = memberOf(this.state, winner.run);
      if (member === undefined) continue;
      const waiting = winner.pool in member.tickets || !(await this.land(member, winner));
      if (waiting && !member.paused) return;
    }
  }

  /** False if the winner has to wait for a no-harm trial. */
  private async land(member: Member, winner: Winner): Promise<boolean> {
    const { state } = this;
    const { cards, diff, epoch, tally } = winner;
    while (true) {
      const head = headFor(state, member);
      const moved = !sameContent(head, winner.head);
      const run = { tenant: this.library.tenant, id: member.run };
      const prepared = await this.effects.activities.prepareCommit({
        run,
        head,
        triedOn: winner.head,
        diff,
        overwrite: member.landsUntried,
      });
      if ('refusal' in prepared) {
        // The pool no longer fits the head as a whole. Assembling it again sorts out the cards that still do.
        refile(poolOf(member, winner.pool), cards);
        break;
      }
      if (moved && !member.landsUntried) {
        const candidate = { snapshot: snapshotOf({ ...head, ...prepared.dev }), diff };
        if (!member.paused)
          issueTicket(state, member, winner.pool, {
            head,
            cards,
            rescreen: [],
            rivals: [],
            candidate,
            rebased: true,
          });
        return false;
      }
      const entry = {
        kind: 'commit' as const,
        run: member.run,
        dev: prepared.dev,
        diff,
        cards: cards.map(({ id }) => id),
        epoch,
        tally,
      };
      if (await this.ledger.append(`commit/${member.run}/${epoch}`, entry)) {
        announce(member, settle(cards, 'committed'));
        member.events.push({ type: 'committed', head: headFor(state, member), cards: cards.length, tally });
        break;
      }
    }
    state.winners = state.winners.filter((other) => other !== winner);
    return true;
  }

  /** staleness → conflict → fusion, for each pool that is ready. */
  private async grantTickets(): Promise<void> {
    for (const member of this.state.members.filter(({ paused }) => !paused)) {
      for (
        let [key] = readyPools(this.state, member);
        key !== undefined;
        [key] = readyPools(this.state, member)
      ) {
        const [pool, head] = [poolOf(member, key), headFor(this.state, member)];
        const cards = takeCards(pool, member.poolSize);
        const run = { tenant: this.library.tenant, id: member.run };
        const assembly = await this.effects.activities.assemblePool({ run, head, cards });
        if ('failure' in assembly) {
          refile(pool, cards);
          withdraw(this.state, member);
          member.events.push({ type: 'refused', reason: assembly.failure });
          break;
        }
        const { chosen, dropped, ...terms } = assembly.value;
        announce(member, dropped);
        refile(
          pool,
          cards.filter(({ id }) => !chosen.includes(id) && !dropped.some(({ card }) => card === id)),
        );
        if (chosen.length > 0) {
          issueTicket(this.state, member, key, {
            head,
            cards: cards.filter(({ id }) => chosen.includes(id)),
            ...terms,
          });
        }
      }
    }
  }

  /** True if a member turned out to be gone, which may free others to go on. */
  private async notifyMembers(): Promise<boolean> {
    const { state } = this;
    const members = [...state.members];
    const reached = await Promise.all(
      members.map(async (member) => {
        const notice = noticeFor(state, member);
        if (member.events.length === 0 && canonicalJson(notice) === canonicalJson(member.lastNotice ?? null))
          return true;
        member.lastNotice = notice;
        return this.effects.notify(member.run, { ...notice, events: member.events.splice(0) });
      }),
    );
    for (const gone of members.filter((_, index) => !reached[index])) this.dismiss(gone);
    return reached.includes(false);
  }
}
