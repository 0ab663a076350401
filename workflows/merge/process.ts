// The merge workflow's process. It decides and never evaluates, and does one thing at a time.
import { own } from '../../core/collections';
import { required } from '../../core/errors';
import { canonicalJson } from '../../core/json';
import { release } from '../../core/merge/gate';
import type { MergeEnvelope, MergeEvent, MergeMessage, MergeRequest } from '../../core/merge/messages';
import { FIRST_PACE } from '../../core/merge/pace';
import {
  beginEvaluation,
  fileCards,
  lineUpAtGate,
  mayEvaluate,
  memberOf,
  noticeFor,
  poolWithTicket,
  readyPools,
  stageOf,
  winnersOf,
  withdraw,
  type Member,
  type MergeState,
} from '../../core/merge/state';
import { receiveVerdict } from '../../core/merge/verdicts';
import { concludeAudit, grantAudit } from './audits';
import { enterChallenger, grantLease } from './challengers';
import { askToRejoin, type MergeContext } from './context';
import { obey, reinstate } from './orders';
import { grantTicket } from './pools';
import { recordAdoption, recordConfirmation, recordLook, recordOpening } from './records';
import { advance, recordOracle } from './winners';

export async function handle(context: MergeContext, messages: readonly MergeMessage[]): Promise<void> {
  for (const message of messages)
    await ('order' in message ? obey(context, message.order).then(message.reply) : receive(context, message));
  do {
    while (await takeStep(context));
    for (const member of context.state.members) grantAudit(context.state, member);
  } while (await notifyMembers(context));
}

/** Every member gets a notice next time. One whose workflow is gone loses its place. */
export function callRoll({ members }: MergeState): void {
  for (const member of members) delete member.lastNotice;
}

/** The most urgent thing that can be done: winners in the order in which they won, then new trials. */
async function takeStep(context: MergeContext): Promise<boolean> {
  const { state } = context;
  lineUpAtGate(state);
  for (const winner of state.winners) {
    if (await advance(context, required(memberOf(state, winner.run), 'member'), winner)) return true;
  }
  for (const member of state.members) {
    for (const [pool, ticket] of Object.entries(member.tickets)) {
      if (ticket.parked !== 'reclaimed' || !mayEvaluate(state, member, pool)) continue;
      delete ticket.parked;
      beginEvaluation(state, member, pool, ticket.epoch);
      member.events.push({ type: 'proceed', epoch: ticket.epoch });
    }
    const ready = member.paused
      ? undefined
      : readyPools(state, member).find((pool) => mayEvaluate(state, member, pool));
    if (ready === undefined) continue;
    await grantTicket(context, member, ready);
    return true;
  }
  return false;
}

async function receive(context: MergeContext, { run, sequence, requests }: MergeEnvelope): Promise<void> {
  if (sequence <= (memberOf(context.state, run)?.sequence ?? 0)) return;
  const turnAway = async (event: MergeEvent): Promise<void> => {
    await context.notify(run, { sequence, working: false, events: [event] });
  };
  for (const request of requests) {
    const refusal = request.type === 'join' ? await admit(context, run, request) : undefined;
    if (refusal) return turnAway(refusal);
    const member = memberOf(context.state, run);
    if (member === undefined) return request.type === 'leave' ? undefined : turnAway({ type: 'unknown' });
    member.sequence = sequence;
    await serve(context, member, request);
  }
}

async function admit(
  context: MergeContext,
  run: string,
  { settings, waiting, hasBegun, behind }: Extract<MergeRequest, { type: 'join' }>,
): Promise<MergeEvent | undefined> {
  const { exclusiveWork: work } = settings;
  // A run that has begun is never turned away, since its records exist nowhere else.
  if (work !== undefined && !hasBegun) {
    const rival = context.state.members.find((member) => member.exclusiveWork === work && member.run !== run);
    if (rival) return { type: 'queued', behind: rival.run, work };
    if (behind !== undefined && (await askToRejoin(context, behind))) return { type: 'queued', behind, work };
  }
  const opening = await recordOpening(context, run);
  if ('failure' in opening) return { type: 'refused', reason: opening.failure };
  dismiss(context.state, memberOf(context.state, run));

  const member: Member = {
    run,
    sequence: 0,
    opening,
    ...settings,
    ...FIRST_PACE,
    pools: {},
    tickets: {},
    audits: [],
    events: [{ type: 'joined', opening }],
  };
  context.state.members.push(member);
  for (const approval of waiting) await reinstate(context, member, approval);
  return undefined;
}

function dismiss(state: MergeState, member: Member | undefined): void {
  if (member === undefined) return;
  withdraw(state, member);
  release(state.gate, member.run);
  state.members = state.members.filter((other) => other !== member);
}

async function serve(context: MergeContext, member: Member, request: MergeRequest): Promise<void> {
  const { state } = context;
  switch (request.type) {
    case 'join':
      return;
    case 'cards':
      return fileCards(member, request.cards);
    case 'pace':
      Object.assign(member, request.pace);
      return;
    case 'verdict': {
      if (request.verdict.epoch === member.auditing?.epoch)
        return concludeAudit(context, member, request.verdict);
      const judged = receiveVerdict(state, member, request.verdict);
      return judged && recordOracle(context, judged, request.verdict);
    }
    case 'yield':
    case 'reclaim': {
      release(state.gate, member.run, request.epoch);
      const ticket = own(member.tickets, poolWithTicket(member, request.epoch) ?? '');
      if (ticket) ticket.parked = request.type === 'yield' ? 'yielded' : 'reclaimed';
      return;
    }
    case 'withdraw':
      // A pool that has already won is paid for, so it lands if it can without another trial.
      for (const winner of winnersOf(state, member)) {
        if (stageOf(state, member, winner) === 'commit') await advance(context, member, winner);
      }
      return withdraw(state, member);
    case 'adopt':
      return recordAdoption(context, member, request);
    case 'append':
      state.library = await context.activities.appendEntries({
        library: context.library,
        state: state.library,
        run: member.run,
        entries: request.entries,
      });
      return;
    case 'lease':
      member.events.push(await grantLease(context, member, request));
      return;
    case 'enter':
      member.events.push(await enterChallenger(context, member, request));
      return;
    case 'look':
      member.events.push(await recordLook(context, member, request));
      return;
    case 'confirm':
      member.events.push(await recordConfirmation(context, member, request));
      return;
    case 'leave':
      return dismiss(state, member);
  }
}

/** True if a member turned out to be gone, which may free others to go on. */
async function notifyMembers(context: MergeContext): Promise<boolean> {
  const { state } = context;
  const members = [...state.members];
  const reached = await Promise.all(
    members.map(async (member) => {
      const notice = noticeFor(state, member);
      if (member.events.length === 0 && canonicalJson(notice) === canonicalJson(member.lastNotice ?? null))
        return true;
      member.lastNotice = notice;
      return context.notify(member.run, { ...notice, events: member.events.splice(0) });
    }),
  );
  for (const gone of members.filter((_, index) => !reached[index])) dismiss(state, gone);
  return reached.includes(false);
}
