// What a search's findings change in a run: its cards, their outcomes, and what it has learned of the agent.
import { plus } from '../budget/usage';
import { settle, type Settlement } from '../merge/card';
import { MOST_RELAYED, type Findings } from './messages';
import { note, tellMerge, type Child, type RunState } from './state';
import { fail } from './transitions';

const PROPOSER_ERRORS_TOLERATED = 20;

export function receiveFindings(state: RunState, child: Child, findings: Findings): void {
  const { search, faults } = state;
  const { cards, standing, agentErrors } = findings;
  search.durations = plus(search.durations, findings.durations);
  if (standing && !child.handedOver) {
    search.standing = standing;
    search.answers = search.answers.filter(({ number }) => number > standing.heard);
  }
  child.handedOver ||= findings.handover;
  if (findings.relayed)
    search.relayed = [...(search.relayed ?? []), ...findings.relayed].slice(-MOST_RELAYED);
  faults.agentErrors += agentErrors.length;
  faults.lastAgentError = agentErrors.at(-1) ?? faults.lastAgentError;
  if (findings.retiredSlots > 0) note(state, { type: 'lanes-retired', lanes: findings.retiredSlots });

  for (const settlement of findings.settlements) {
    const { card, outcome, effect } = settlement;
    // Only the merge workflow commits and takes back. The search adds what it has measured since.
    if (outcome !== 'committed' && outcome !== 'tidied') recordSettlements(state, [settlement]);
    else if (effect) note(state, { type: 'measured', card, effect });
  }
  child.cardsReceived = (child.cardsReceived ?? 0) + cards.length;
  search.pending.push(...cards);
  if (state.phase !== 'searching') receiveAnswers(state, settle(cards, 'untried', 'the run ended first'));
  else if (cards.length > 0) tellMerge(state, { type: 'cards', cards });
}

/** The merge workflow's word on some cards, which the search is told in its turn. */
export function receiveAnswers(state: RunState, settlements: readonly Settlement[]): void {
  const { search } = state;
  for (const given of settlements) {
    const card = search.pending.find(({ id }) => id === given.card);
    search.pending = search.pending.filter((other) => other !== card);
    const isTakenBack = card?.undoes !== undefined && given.outcome === 'committed';
    const settlement: Settlement = {
      ...given,
      ...(isTakenBack && {
        outcome: 'tidied',
        reason: card.fault ?? 'it was committed, and then earned nothing',
      }),
      card: card?.undoes ?? given.card,
      effect: given.effect ?? card?.effect,
    };
    search.answers.push({ ...settlement, number: ++search.answered });
    // An edit that couldn't be taken back stays committed.
    if (card?.undoes === undefined || isTakenBack) recordSettlements(state, [settlement]);
  }
}

export function recordSettlements(state: RunState, settlements: readonly Settlement[]): void {
  const { search, outcomes } = state;
  for (const settlement of settlements) {
    const { card, outcome } = settlement;
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    if (outcome === 'tidied') outcomes.committed = Math.max(0, (outcomes.committed ?? 0) - 1);
    note(state, { type: 'card', ...settlement });
    if (outcome !== 'committed') search.settledSinceCommit++;
    if (outcome === 'proposer-error') state.faults.lastProposerError = card;
  }
  const onlyErrors = Object.keys(outcomes).length === 1 && search.pending.length === 0;
  if (onlyErrors && (outcomes['proposer-error'] ?? 0) >= PROPOSER_ERRORS_TOLERATED) {
    fail(state, `the proposer failed on each of its first ${PROPOSER_ERRORS_TOLERATED} calls`);
  }
}
