import { snapshotOf, type Head } from '../../core/artifacts/artifact';
import { applyDiff } from '../../core/artifacts/diff';
import type { Paid } from '../../core/budget/metering';
import { sum } from '../../core/collections';
import type { Card } from '../../core/merge/card';
import { addRepeats, repeatsAmong, type Repeats } from '../../core/trial/determinism';
import { FIXED_DRAW, freshDraw } from '../../core/trial/draws';
import { screenOutcome } from '../../core/trial/screen';
import { diffOf } from '../library/cards';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import { readContents, storeContents } from '../runs/run-context';
import type { Services } from '../services';
import { rollout } from './rollout';

export interface ScreenResult {
  passed: boolean;
  gain: number;
  reason: string;
  repeats: Repeats;
}

export function screen(
  services: Services,
  input: PaidInput<{ head: Head; cards: Card[]; deterministic: boolean }>,
): Promise<Paid<ScreenResult[]>> {
  const results: ScreenResult[] = [];
  return paidStep(services, input, results, async (step) => {
    for (const card of input.cards)
      results.push(await screenCard(step, input.head, card, input.deterministic));
  });
}

/** Fresh pairs on the card's own task. The failure that prompted the card was picked for failing, so it doesn't count. */
export async function screenCard(
  step: Step,
  head: Head,
  card: Card,
  deterministic: boolean,
): Promise<ScreenResult> {
  const task = await step.tasks.task('train', card.task);
  const changed = applyDiff(
    await readContents(step, snapshotOf(head)),
    await diffOf(step, card),
    step.spec.artifacts,
  );
  const candidate = await storeContents(step, changed);

  const [before, after]: [number[], number[]] = [[], []];
  const score = { wins: 0, losses: 0, pairs: 0 };
  while (screenOutcome(score, deterministic) === 'continue') {
    const draw = deterministic ? FIXED_DRAW : freshDraw(step.meter.terms.payer, card.id, score.pairs);
    const old = (await rollout(step, snapshotOf(head), task, draw)).score;
    const now = (await rollout(step, candidate, task, draw)).score;
    before.push(old);
    after.push(now);
    score.pairs++;
    if (now > old) score.wins++;
    if (now < old) score.losses++;
  }
  return {
    passed: screenOutcome(score, deterministic) === 'pass',
    gain: (sum(after) - sum(before)) / score.pairs,
    reason: `it won ${score.wins} and lost ${score.losses} of ${score.pairs} on its own task`,
    repeats: addRepeats(repeatsAmong(before), repeatsAmong(after)),
  };
}
