// How each message changes a run's state.
import { ageOf, type Head } from '../artifacts/artifact';
import { recordReport } from '../budget/lease-book';
import { mapValues } from '../collections';
import { settle } from '../merge/card';
import {
  mustNotBeLost,
  type Approval,
  type MergeEvent,
  type MergeNotice,
  type MergeRequest,
} from '../merge/messages';
import type { TrialResult } from '../trial/assignment';
import { receiveDecisionNews, receiveFamilyEvent } from './decision-steering';
import { receiveFindings, recordSettlements } from './findings';
import { closeHolder, isBulkTrial, trialsOf, type Holder } from './holders';
import type { ChildReport, Control, RunMessage } from './messages';
import { receiveCensus } from './population-steering';
import { fail, pause, resume, stop } from './standing';
import { note, tellMerge, type RunState } from './state';
import { takeAudit, takeTicket, unpark } from './tickets';
import { receiveMarks } from './tree-steering';

const CONTROLS_REMEMBERED = 8;

export function absorb(state: RunState, message: RunMessage): void {
  if ('control' in message) obey(state, message.control);
  else if ('report' in message) receiveReport(state, message.report);
  else receiveNotice(state, message.notice);
}

export function joinRequest({ settings }: RunState): MergeRequest {
  const breeds =
    settings.population &&
    !(settings.population.hasQuestion || settings.population.compare || settings.evaluation);
  const landsUntried = settings.policies.staleness === 'full';
  return { type: 'join', settings: { poolSize: settings.poolSize, landsUntried, breeds } };
}

export function lookRequest({ settings, decision }: RunState): MergeRequest {
  const { challenger: policy = decision?.training?.policy, attempts = 0 } = settings.decision ?? {};
  const challenge = policy === undefined ? undefined : { policy, attempts };
  return { type: 'look', pair: settings.population?.compare, challenge };
}

function obey(state: RunState, control: Control): void {
  state.controls = [...state.controls, control.id].slice(-CONTROLS_REMEMBERED);
  if (control.type === 'cancel') return stop(state, 'cancelled');
  if (control.type === 'pause') {
    delete state.awaitsApproval;
    return pause(state, control.reason);
  }

  const { settings } = state;
  settings.budget = { ...settings.budget, ...control.budget };
  settings.concurrency = control.concurrency ?? settings.concurrency;
  settings.followsFleet &&= control.concurrency === undefined;
  if (control.type === 'resume') resume(state);
}

function receiveReport(
  state: RunState,
  { holder: id, lease, findings, growth, censuses = [], verdict, closing }: ChildReport,
): void {
  const holder = state.holders.find((each) => each.id === id);
  if (holder === undefined) return;
  recordReport(holder.lease, lease);
  state.costs = { ...state.costs, ...lease.costs };

  if (lease.trouble?.kind === 'fail') fail(state, lease.trouble.reason);
  else if (lease.trouble?.resumes === state.resumes) pause(state, lease.trouble.reason);
  if (findings) receiveFindings(state, holder, findings);
  for (const census of censuses) receiveCensus(state, census);
  if (growth) {
    recordSettlements(state, growth.settlements);
    receiveMarks(state, growth.marks);
  }
  if (verdict) receiveResult(state, holder, { tally: verdict.tally, verdict });
  holder.decided ||= verdict !== undefined;
  if (closing === undefined) return;

  closeHolder(state, holder);
  if (closing.memory && !holder.handedOver) state.search.memory = closing.memory;
  if (closing.stopReason) stop(state, closing.stopReason);
  if (closing.finale && state.growth) state.growth.finale = closing.finale;
  if (state.settings.decision && !holder.assignment) receiveDecisionNews(state, closing.decision);
  if (closing.result) receiveResult(state, holder, closing.result);
}

function receiveResult(state: RunState, holder: Holder, { tally, verdict }: TrialResult): void {
  const { id, assignment } = holder;
  if (verdict) tellMerge(state, { type: 'verdict', verdict });
  if (assignment?.purpose === 'pool' && verdict) {
    const cards = assignment.ticket.cards.length - verdict.dropped.length;
    if (isBulkTrial(holder) && tally.pairs > 0) state.search.doubtsProbation = verdict.decision !== 'accept';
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
  if (assignment?.purpose === 'measure' && ageOf(assignment.head) === ageOf(state.head)) {
    state.search.validation = {
      headAge: ageOf(assignment.head),
      score: tally.pairs === 0 ? (state.search.validation?.score ?? 0) : tally.after / tally.pairs,
      tasks: tally.pairs,
      measured: true,
      complete: tally.pairs === assignment.pairs,
    };
  }
}

function receiveNotice(state: RunState, notice: MergeNotice): void {
  state.merge.acknowledged = Math.max(state.merge.acknowledged, notice.sequence);
  const { working, auditing = false, approvals = [], gate = state.merge.gate } = notice;
  const isNew = ({ diff }: Approval, others: Approval[]): boolean =>
    !others.some((other) => other.diff === diff);
  if (state.awaitsApproval && state.merge.approvals.some((known) => isNew(known, approvals))) resume(state);
  for (const { diff, artifacts } of approvals.filter((each) => isNew(each, state.merge.approvals)))
    note(state, { type: 'awaiting-approval', diff, artifacts });
  Object.assign(state.merge, { working, auditing, approvals, gate });
  // From the look on, the run reports the snapshot that it tests, whatever others commit.
  if (notice.head && state.look === undefined && state.phase !== 'leaving') state.head = notice.head;
  for (const event of notice.events) receiveEvent(state, event);
  state.merge.owed = state.merge.owed.filter(({ sequence }) => sequence > notice.sequence);
}

function versionsOf(head: Head): Record<string, number> {
  return mapValues(head, (revision) => revision.version);
}

function receiveEvent(state: RunState, event: MergeEvent): void {
  switch (event.type) {
    case 'joined':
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
      return receiveFamilyEvent(state, event);
    case 'unknown':
      return rejoin(state);
    case 'ticket':
      return takeTicket(state, event.ticket);
    case 'proceed':
      return unpark(state, event.epoch);
    case 'audit':
      return takeAudit(state, event.audit);
    case 'audited':
      // Tasks that fail again are worth proposals again.
      if (event.reverted.length > 0) state.search.exploredSinceNewEdit = 0;
      return note(state, event);
    case 'settled':
      return recordSettlements(state, event.settlements);
    case 'committed': {
      const { head, cards, tally } = event;
      Object.assign(state.search, { settledSinceCommit: 0, echoes: 0, exploredSinceNewEdit: 0 });
      const score = tally.after / tally.pairs;
      state.search.validation = {
        headAge: ageOf(head),
        score,
        tasks: tally.pairs,
        measured: false,
        complete: false,
      };
      return note(state, { type: 'commit', versions: versionsOf(head), cards, tally });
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
function rejoin(state: RunState): void {
  const { merge, search, phase } = state;
  if (state.opening === undefined || phase === 'leaving' || merge.outbox.some(({ type }) => type === 'join'))
    return;
  for (const trial of trialsOf(state))
    trial.stopped ||= ['pool', 'audit'].includes(trial.assignment?.purpose ?? '');
  const owed = [...merge.owed.splice(0).map(({ request }) => request), ...merge.outbox.filter(mustNotBeLost)];
  merge.outbox = [joinRequest(state), { type: 'pace', pace: merge.pace }, ...owed];
  if (phase === 'searching') tellMerge(state, { type: 'cards', cards: search.pending });
  else recordSettlements(state, settle(search.pending, 'untried', 'the run ended first'));
  if (phase === 'looking') tellMerge(state, lookRequest(state));
  if (phase === 'recording') requestConfirmation(state);
}

export function requestConfirmation(state: RunState): void {
  const { test } = state;
  const tested = state.look?.tested;
  if (test && tested) tellMerge(state, { type: 'confirm', test, tested, promote: state.promoted });
}
