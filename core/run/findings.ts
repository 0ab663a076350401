// What an explorer's findings change in a run: its cards, their outcomes, and what it has learned of the agent.
import { most } from '../budget/usage';
import { isOnProbation, settle, type Card, type Settlement } from '../merge/card';
import { REFUSALS_REMEMBERED, type Findings } from '../search/exploration';
import { repeatabilityOf } from '../trial/determinism';
import type { Holder } from './holders';
import { fail } from './standing';
import { note, tellMerge, type RunState } from './state';

const CLOSED_EDITS_REMEMBERED = 200;
const PROPOSER_ERRORS_TOLERATED = 20;

export function receiveFindings(state: RunState, holder: Holder, findings: Findings): void {
  const { search, faults } = state;
  const { cards, explored, training, handover, durations = search.memory.durations } = findings;
  search.memory = {
    ...(handover ?? search.memory),
    repeats: most(search.memory.repeats, findings.repeats),
    durations,
  };
  if (!holder.handedOver) {
    search.episodes = handover ? 0 : findings.episodes;
    search.training = training ?? search.training;
  }
  holder.handedOver ||= handover !== undefined;
  search.exploredSinceCard += explored;
  search.exploredSinceNewEdit =
    findings.newEdits + findings.probes > 0 ? 0 : search.exploredSinceNewEdit + explored;
  const duplicates = findings.settlements.filter(({ outcome }) => outcome === 'duplicate').length;
  search.echoes = Math.max(0, search.echoes + duplicates - findings.newEdits);
  faults.agentErrors += findings.agentErrors;
  faults.lastAgentError = findings.lastAgentError ?? faults.lastAgentError;
  if (findings.retiredLanes > 0) note(state, { type: 'lanes-retired', lanes: findings.retiredLanes });
  recordSettlements(state, findings.settlements);
  if (state.phase === 'searching') poolCards(state, cards, findings.seconded);
  else recordSettlements(state, settle(cards, 'untried', 'the run ended first'));
}

function poolCards(state: RunState, cards: readonly Card[], probed: readonly string[]): void {
  const { search, settings } = state;
  const isNoisy = settings.probation && repeatabilityOf(search.memory.repeats) === 'noisy';
  const filed: Card[] = [];
  const seconded = new Set<string>(probed);
  for (const card of cards) {
    const twin = [...search.pending, ...filed].find(({ edit }) => edit === card.edit);
    // It has passed a screen on each of two tasks.
    if (twin && twin.task !== card.task) seconded.add(card.edit);
    if (twin || search.closedEdits.includes(card.edit))
      recordSettlements(state, settle([card], 'duplicate', 'the same edit was in the pool, or had been'));
    else filed.push(isNoisy && !card.unscreened ? { ...card, standing: 'probation' } : card);
  }
  search.pending.push(...filed);
  if (filed.length > 0) tellMerge(state, { type: 'cards', cards: filed });

  const promoted = search.pending.filter((card) => isOnProbation(card) && seconded.has(card.edit));
  for (const card of promoted) card.standing = 'seconded';
  if (promoted.length > 0) tellMerge(state, { type: 'second', cards: promoted.map(({ id }) => id) });
  if (promoted.length > 0 || !filed.every(isOnProbation)) search.exploredSinceCard = 0;
}

export function recordSettlements(state: RunState, settlements: readonly Settlement[]): void {
  const { search, outcomes } = state;
  for (const settlement of settlements) {
    const { card, outcome } = settlement;
    outcomes[outcome] = (outcomes[outcome] ?? 0) + 1;
    note(state, { type: 'card', ...settlement });
    if (outcome !== 'committed') search.settledSinceCommit++;
    if (outcome === 'proposer-error') state.faults.lastProposerError = card;

    const edit = search.pending.find((each) => each.id === card)?.edit;
    if (edit === undefined) continue;
    search.pending = search.pending.filter((each) => each.id !== card);
    if (!['committed', 'untried', 'duplicate', 'stale', 'conflict'].includes(outcome))
      search.refused = [...search.refused, settlement].slice(-REFUSALS_REMEMBERED);
    if (['committed', 'rejected', 'oracle-rejected', 'declined', 'no-adapter'].includes(outcome)) {
      search.closedEdits = [...search.closedEdits, edit].slice(-CLOSED_EDITS_REMEMBERED);
    }
  }
  const onlyErrors = Object.keys(outcomes).length === 1 && search.pending.length === 0;
  if (onlyErrors && (outcomes['proposer-error'] ?? 0) >= PROPOSER_ERRORS_TOLERATED) {
    fail(state, `the proposer failed on each of its first ${PROPOSER_ERRORS_TOLERATED} calls`);
  }
}
