import type { Paid } from '../../core/budget/metering';
import { plus } from '../../core/budget/usage';
import { settle, touchesAny, type Card } from '../../core/merge/card';
import type { EpisodeLog, EpisodePlan } from '../../core/search/episode';
import { editOnTask } from '../../core/search/probation';
import { NO_REPEATS } from '../../core/trial/determinism';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import { propose } from '../proposals/propose';
import type { Services } from '../services';
import { probe } from './probe';
import { screenCard } from './screen';
import { rollOutTraining } from './training';

/** A good edit can fail a screen by chance, so one that is proposed again gets a few more. */
const MOST_SCREENS = 6;

/** rollout → score → probe → propose → screen → evidence cards. It is one activity, so that its slot never idles. */
export function explore(
  services: Services,
  input: PaidInput<{ plan: EpisodePlan }>,
): Promise<Paid<EpisodeLog>> {
  const { plan } = input;
  const log: EpisodeLog = {
    results: [],
    repeats: NO_REPEATS,
    probed: [],
    seconded: [],
    outdated: [],
    newEdits: 0,
    cards: [],
    settlements: [],
  };
  return paidStep(services, input, log, async (step) => {
    for (const index of plan.tasks.keys()) {
      const result = await rollOutTraining(step, plan, index, log);
      // In a pipeline each failure names its own stage, which may be frozen or have cards enough.
      const isWanted = plan.editable.includes(result.blamed ?? plan.artifact);
      if (result.score >= step.spec.settings.solvedAt || !isWanted) continue;
      const probes = log.probed.length;
      if (
        (await probe(step, plan, { ...result, index }, log)) ||
        (!plan.mayPropose && log.probed.length > probes)
      )
        continue;
      const proposed = await propose(step, plan, result, index);
      if ('outcome' in proposed) log.settlements.push(proposed);
      else await file(step, plan, proposed, log);
    }
  });
}

async function file(step: Step, plan: EpisodePlan, card: Card, log: EpisodeLog): Promise<void> {
  const isBlocked =
    plan.blocked.includes(card.edit) ||
    plan.blocked.includes(editOnTask(card)) ||
    log.cards.some(({ edit }) => edit === card.edit);
  if (isBlocked || !(await mayScreen(step, plan, card))) {
    log.settlements.push(...settle([card], 'duplicate', 'the same edit was being tried, or had been'));
    return;
  }
  log.newEdits++;
  // No rollout of an L1 card may run outside the gate.
  if (touchesAny([card], step.spec.settings.gated)) return void log.cards.push({ ...card, unscreened: true });

  log.inScreen = card;
  const { passed, gain, reason, repeats } = await screenCard(step, plan.head, card, plan.repeatability);
  delete log.inScreen;
  log.repeats = plus(log.repeats, repeats);
  if (passed) log.cards.push({ ...card, gain });
  else log.settlements.push(...settle([card], 'screened-out', reason));
}

/** The store decides, since lanes on other workers may have the same edit at this moment. */
async function mayScreen(
  { records }: Step,
  { number, concurrency, repeatability }: EpisodePlan,
  { id, edit }: Card,
): Promise<boolean> {
  for (let nth = 1; nth <= MOST_SCREENS; nth++) {
    const taker = await records.takeScreen(edit, nth, { card: id, episode: number });
    if (taker.card === id) return true;
    // Only for a noisy agent is a second screen worth having so soon.
    if (repeatability !== 'noisy' && Math.abs(taker.episode - number) < 4 * concurrency) return false;
  }
  return false;
}
