// When to ask for an edit, of which kind and on what evidence; and what becomes of the answer.
import { sum } from 'es-toolkit/math';
import { ageOf } from '../../core/artifacts/artifact';
import { groupBy } from '../../core/collections';
import { areRivals, touchesAny, type Card, type EditKind, type Outcome } from '../../core/merge/card';
import { REFUSALS_REMEMBERED } from '../../core/search/briefing';
import type { ProposalLog, TaskResult } from '../../core/search/search';
import { factorsThatAre, newFactor, type Experiment, type Factor } from './experiment';
import type { Study } from './study';

const MOST_FAILURES = 8;
/** An edit gets no credit on the tasks that its proposer saw, so those are at most a share of all. */
const SHOWN = { instruction: { successes: 3, share: 1 / 10 }, other: { successes: 8, share: 1 / 5 } };
const MOST_REPEATS = 4;
/** A proposer that has nothing new is asked less and less often, down to once in this many rollouts. */
const LONGEST_WAIT = 8;
/** These tell a proposer nothing about what to write next. */
const UNTELLING: Outcome[] = ['empty', 'unchanged', 'duplicate', 'proposer-error', 'untried', 'committed'];
export const DEFAULT_POOL_SIZE = 4;

/** The artifacts with room for more edits, if there is budget left to measure them. */
export function artifactsWithRoom(study: Study): string[] {
  const { search, experiment, tuning } = study;
  const { gated, backlog, poolSize = DEFAULT_POOL_SIZE } = search.settings;
  if (study.callsLeft < tuning.closing * study.scale.horizon) return [];
  const live = factorsThatAre(experiment, 'live');
  // Rivals take turns, so each of them needs as many rollouts as all of them would side by side.
  const load = sum(live.map(({ card }) => live.filter((other) => areRivals(card, other.card)).length));
  const asking = study.open.filter(({ asks }) => asks).length;
  return search.guidance.editable.filter((id) => {
    const waiting = factorsThatAre(experiment, 'live', 'queued').filter(({ card }) =>
      card.artifacts.includes(id),
    );
    if (waiting.length + asking >= (backlog ?? (gated.includes(id) ? poolSize : Infinity))) return false;
    return gated.includes(id) || load + asking < study.scale.width;
  });
}

/** False if no proposal is due, or there is no failure to ask about. */
export function beginProposal(study: Study, artifacts: readonly string[]): boolean {
  const { experiment, search, tuning, scale } = study;
  const { counts } = experiment;
  const isWaiting =
    counts.planned - counts.askedAt < Math.min(LONGEST_WAIT, Math.floor(counts.fruitless / 4));
  const asking = study.open.filter(({ asks }) => asks).length;
  const turn = sum(Object.values(experiment.yields).map(({ asked }) => asked));
  // A quiet agent shows at once which of them say the same.
  const burst = study.credit.isSafe ? 1 : tuning.burst;
  const inTurn = artifacts[turn % artifacts.length];
  if (inTurn === undefined || isWaiting || asking >= Math.max(1, burst * scale.width)) return false;

  const failures = usableFailures(study).filter(
    ({ blamed }) => blamed === undefined || artifacts.includes(blamed),
  );
  const [first] = failures;
  const artifact = first?.blamed ?? inTurn;
  const kind = kindFor(study, artifact, first !== undefined);
  if (kind === undefined) return false;

  const limits = kind === 'instruction' ? SHOWN.instruction : SHOWN.other;
  const mostSeen = Math.max(1, Math.floor(limits.share * scale.tasks));
  const shown = failures
    .filter(({ blamed }) => blamed === first?.blamed)
    .slice(0, Math.min(MOST_FAILURES, Math.ceil(mostSeen / 2)));
  const successes = distinct(experiment.successes.toReversed()).filter(
    ({ task }) => !shown.some((each) => each.task === task),
  );
  if (kind === 'instruction')
    experiment.failures = experiment.failures.filter(({ task }) => task !== first?.task);
  study.propose({
    kind,
    artifact,
    turn: Math.floor(turn / search.settings.editable.length),
    failures: shown,
    successes: successes.slice(0, Math.min(limits.successes, mostSeen - shown.length)),
    mostSeen,
    cards: experiment.showsHeadAlone
      ? []
      : factorsThatAre(experiment, 'live', 'landing', 'queued').map(({ card }) => card.id),
    tried: experiment.settled
      .filter(({ outcome }) => !UNTELLING.includes(outcome))
      .slice(-REFUSALS_REMEMBERED),
  });
  return true;
}

/** The latest first, without those of an old head, and those that an edit is already being written or measured for. */
export function usableFailures({ experiment, search, open }: Study): TaskResult[] {
  const waiting = factorsThatAre(experiment, 'live', 'landing', 'queued').map(({ card }) => card.task);
  const taken = new Set([...waiting, ...open.map(({ task }) => task)]);
  const oldest = ageOf(experiment.head) - search.settings.lag;
  const usable = experiment.failures.filter(({ task, age }) => age >= oldest && !taken.has(task));
  return distinct(usable.toReversed()).map(({ task, rollout, score, blamed }) => ({
    task,
    rollout,
    score,
    blamed,
  }));
}

function distinct<T extends TaskResult>(results: readonly T[]): T[] {
  return [...groupBy(results, ({ task }) => String(task)).values()].flatMap((same) => same.slice(0, 1));
}

/** A draft comes first. Then instructions and examples are asked for in proportion to how often each has been kept. */
function kindFor({ experiment, search }: Study, artifact: string, hasFailure: boolean): EditKind | undefined {
  const { instructions = true, examples = [], drafts = [] } = search.settings.proposals ?? {};
  const { yields } = experiment;
  if (drafts.includes(artifact) && (yields.draft?.asked ?? 0) < drafts.length) return 'draft';
  if (!hasFailure) return undefined;
  if (!examples.includes(artifact)) return 'instruction';
  // They are rivals, so more than two sets at once would only thin each other's evidence.
  const sets = factorsThatAre(experiment, 'live').filter(({ card }) => card.kind === 'examples').length;
  const hasRoom = sets + Object.values(experiment.open).filter(({ asks }) => asks === 'examples').length < 2;
  if (!instructions) return hasRoom ? 'examples' : undefined;
  const overdue = (kind: EditKind): number =>
    ((yields[kind]?.kept ?? 0) + 1) / ((yields[kind]?.asked ?? 0) + 1);
  return hasRoom && overdue('examples') >= overdue('instruction') ? 'examples' : 'instruction';
}

export function admit(study: Study, { cards, refused, absorbs }: ProposalLog): void {
  const { experiment, search } = study;
  for (const settlement of refused) study.settle(settlement);
  experiment.counts.fruitless++;
  experiment.showsHeadAlone ||= absorbs;
  for (const card of cards) {
    const standing = touchesAny([card], search.settings.gated) ? 'queued' : 'live';
    const twins = experiment.factors.filter((factor) => factor.card.edit === card.edit);
    const twin = twins.at(-1);
    if (twins.some((each) => each.card.id === card.id)) continue;
    // An edit that was taken back, and that a new failure then prompts, was needed after all. It gets one more chance.
    const isMissed = twins.length === 1 && twin?.leftAt !== undefined && twin.card.task !== card.task;
    if (twin === undefined || isMissed)
      experiment.factors.push({ ...newFactor(experiment, card, standing), repeats: Number(isMissed) });
    else if (!repeat(experiment, twin, card)) {
      study.settle({
        card: card.id,
        outcome: 'duplicate',
        reason: 'the same edit was being measured, or had been',
      });
      continue;
    }
    Object.assign(experiment.counts, { fruitless: 0, barren: 0 });
  }
  // The failures on the list seem to be ones that the live edits fix. Scouting will find any that they don't.
  if (
    study.credit.isSafe &&
    experiment.counts.fruitless > MOST_REPEATS &&
    factorsThatAre(experiment, 'live', 'landing').length > 0
  )
    experiment.failures = [];
}

/**
 * An edit that another task prompts too was not written for that task, so fixing it would count for much. It is probed
 * there, and one that had left comes back with the evidence that it had. True if it came back.
 */
function repeat({ counts }: Experiment, twin: Factor, card: Card): boolean {
  const returns = twin.standing === 'dropped' && twin.mayReturn === true;
  const isElsewhere = card.task !== undefined && !twin.card.seen.includes(card.task);
  if (!isElsewhere || twin.repeats >= MOST_REPEATS || !(returns || twin.standing === 'live')) return false;
  // It has just been shown to fix a second task.
  if (!returns && twin.repeats > 0 && twin.fixes > 1 / 2) return false;
  const seen = [...new Set([...twin.card.seen, card.task ?? 0])];
  twin.card = { ...(returns ? card : twin.card), task: card.task, seen };
  Object.assign(twin, {
    standing: 'live',
    repeats: twin.repeats + 1,
    probes: 0,
    fixes: 1 / 2,
    onOwnTask: undefined,
    probed: undefined,
  });
  if (returns) Object.assign(twin, { since: counts.rollouts, good: 1 / 2 });
  return returns;
}
