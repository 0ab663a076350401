// How each message changes a run's state.
import { ageOf, type Head } from '../artifacts/artifact';
import { recordReport } from '../budget/lease-book';
import { mapValues } from '../collections';
import { settle } from '../merge/card';
import { mustNotBeLost, type Approval, type MergeEvent, type MergeNotice } from '../merge/messages';
import type { Steering } from '../method/method';
import { effectOf, estimateOf } from '../statistics/effect';
import type { TrialResult } from '../trial/assignment';
import { closeChild, trialsOf } from './children';
import { receiveAnswers, receiveFindings } from './findings';
import { joinRequest, lookRequest, requestConfirmation } from './merge-requests';
import type { ChildReport, Command, RunMessage } from './messages';
import { whyNothingRan } from './preflight';
import { note, tellMerge, type Child, type RunState } from './state';
import { takeAudit, takeTicket, unpark } from './tickets';
import { fail, pause, resume, stop } from './transitions';

export function absorb(state: RunState, steering: Steering, message: RunMessage): void {
  if ('command' in message) obey(state, message.command);
  else if ('report' in message) receiveReport(state, steering, message.report);
  else receiveNotice(state, steering, message.notice);
}

function obey(state: RunState, command: Command): void {
  if (command.type === 'cancel') return stop(state, 'cancelled');
  if (command.type === 'pause') {
    delete state.awaitsApproval;
    return pause(state, command.reason);
  }

  const { settings } = state;
  settings.budget = { ...settings.budget, ...command.budget };
  settings.concurrency = command.concurrency ?? settings.concurrency;
  settings.followsFleet &&= command.concurrency === undefined;
  if (command.type === 'resume') resume(state);
}

function receiveReport(
  state: RunState,
  steering: Steering,
  { child: id, lease, findings, news = [], stopReason, closing }: ChildReport,
): void {
  const child = state.children.find((each) => each.id === id);
  if (child === undefined) return;
  recordReport(child.lease, lease);
  state.costs = { ...state.costs, ...lease.costs };

  if (lease.trouble?.kind === 'fail') fail(state, lease.trouble.reason);
  else if (lease.trouble?.resumes === state.resumes) pause(state, lease.trouble.reason);
  if (findings) receiveFindings(state, child, findings);
  for (const each of news) steering.receive?.(state, each);
  if (stopReason) stop(state, stopReason);
  if (closing === undefined) return;

  closeChild(state, child);
  if (closing.result) receiveResult(state, child, closing.result);
}

function receiveResult(state: RunState, child: Child, { tally, verdict, parts }: TrialResult): void {
  const { id, assignment } = child;
  state.explanation ??= parts;
  if (verdict) tellMerge(state, { type: 'verdict', verdict });
  if (assignment?.purpose === 'pool' && verdict) {
    const cards = assignment.ticket.cards.length - verdict.dropped.length;
    // A card that was tried in company keeps what was measured of it alone, if anything was.
    const tried =
      assignment.ticket.purpose === 'trial' && tally.pairs > 0 ? effectOf(estimateOf(tally)) : undefined;
    for (const card of state.search.pending.filter((each) =>
      assignment.ticket.cards.some(({ id }) => id === each.id),
    ))
      card.effect = (cards === 1 ? tried : undefined) ?? verdict.effects?.[card.id] ?? card.effect ?? tried;
    if (tally.pairs > 0)
      note(state, {
        type: 'trial',
        trial: id,
        purpose: assignment.ticket.purpose,
        cards,
        decision: verdict.decision,
        tally,
      });
  }
  if (assignment?.purpose === 'preflight' && tally.pairs === 0 && state.stopReason === undefined)
    fail(state, whyNothingRan(state));
  if (assignment?.purpose === 'measure' && ageOf(assignment.head) === ageOf(state.head)) {
    state.search.validation = {
      headAge: ageOf(assignment.head),
      score: tally.after / Math.max(1, tally.pairs),
      tasks: tally.pairs,
      complete: tally.pairs === assignment.pairs,
    };
  }
}

function receiveNotice(state: RunState, steering: Steering, notice: MergeNotice): void {
  state.merge.acknowledged = Math.max(state.merge.acknowledged, notice.sequence);
  // A merge workflow that doesn't know the run says nothing of its approvals, which stand.
  const { working, auditing = false, approvals = state.merge.approvals, gate = state.merge.gate } = notice;
  const isNew = ({ diff }: Approval, others: Approval[]): boolean =>
    !others.some((other) => other.diff === diff);
  if (state.awaitsApproval && state.merge.approvals.some((known) => isNew(known, approvals))) resume(state);
  for (const { diff, artifacts } of approvals.filter((each) => isNew(each, state.merge.approvals)))
    note(state, { type: 'awaiting-approval', diff, artifacts });
  Object.assign(state.merge, { working, auditing, approvals, gate });
  const isOwnMove = notice.events.some(({ type }) => type === 'committed' || type === 'joined');
  if (notice.head && !isOwnMove && ageOf(notice.head) > ageOf(state.head)) state.search.isOvertaken = true;
  // From the look on, the run reports the snapshot that it tests, whatever others commit.
  if (notice.head && state.look === undefined && state.phase !== 'leaving') state.head = notice.head;
  for (const event of notice.events) receiveEvent(state, steering, event);
  state.merge.owed = state.merge.owed.filter(({ sequence }) => sequence > notice.sequence);
}

function versionsOf(head: Head): Record<string, number> {
  return mapValues(head, (revision) => revision.version);
}

function receiveEvent(state: RunState, steering: Steering, event: MergeEvent): void {
  switch (event.type) {
    case 'joined':
      delete state.merge.behind;
      if (state.opening) return;
      state.opening = event.opening;
      return note(state, {
        type: 'started',
        from: event.opening.startedFrom,
        versions: versionsOf(event.opening.head),
      });
    case 'refused':
      return fail(state, event.reason);
    case 'leased':
    case 'lease-held':
    case 'entered':
    case 'fenced-off':
      return steering.hearFromLibrary?.(state, event);
    case 'queued':
      if (state.merge.behind !== event.behind) note(state, event);
      state.merge.behind = event.behind;
      return;
    case 'unknown':
      return rejoin(state, steering);
    case 'ticket':
      return takeTicket(state, event.ticket);
    case 'proceed':
      return unpark(state, event.epoch);
    case 'audit':
      return takeAudit(state, event.audit);
    case 'audited':
      return note(state, event);
    case 'settled':
      return receiveAnswers(state, event.settlements);
    case 'committed': {
      const { head, cards, tally, isTidying } = event;
      state.search.settledSinceCommit = 0;
      return note(state, { type: 'commit', versions: versionsOf(head), cards, tally, isTidying });
    }
    case 'look':
      state.look ??= { tested: event.tested, recorded: event.test };
      state.head = state.look.tested?.after ?? state.head;
      return;
    case 'confirmed':
      Object.assign(state, { test: event.test, promoted: event.promoted });
      return note(state, { type: 'tested', test: event.test, promoted: event.promoted });
  }
}

/** The merge workflow was terminated and has started again from the ledger, without this run's cards. */
function rejoin(state: RunState, steering: Steering): void {
  const { merge, search, phase } = state;
  if (state.opening === undefined || phase === 'leaving' || merge.outbox.some(({ type }) => type === 'join'))
    return;
  for (const trial of trialsOf(state))
    trial.stopped ||= ['pool', 'audit'].includes(trial.assignment?.purpose ?? '');
  const owed = [...merge.owed.splice(0).map(({ request }) => request), ...merge.outbox.filter(mustNotBeLost)];
  merge.outbox = [joinRequest(state, steering), { type: 'pace', pace: merge.pace }, ...owed];
  const loose = search.pending.filter(({ id }) => !merge.approvals.some(({ cards }) => cards?.includes(id)));
  if (phase === 'searching') tellMerge(state, { type: 'cards', cards: loose });
  else receiveAnswers(state, settle(loose, 'untried', 'the run ended first'));
  if (phase === 'looking') tellMerge(state, lookRequest(state, steering));
  if (phase === 'recording') requestConfirmation(state);
}
