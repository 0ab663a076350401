import { snapshotOf, type Head, type Snapshot } from '../../core/artifacts/artifact';
import { applyDiff, fuse, type Diff } from '../../core/artifacts/diff';
import { plus } from '../../core/budget/usage';
import { sum } from '../../core/collections';
import type { Card } from '../../core/merge/card';
import type { StoredTask } from '../../core/tasks/task';
import { repeatsAmong, type Repeatability, type Repeats } from '../../core/trial/determinism';
import { FIXED_DRAW, freshDraw, type Draw } from '../../core/trial/draws';
import { screenOutcome, SCREENS, type Screen } from '../../core/trial/screen';
import { diffOf } from '../library/cards';
import type { Step } from '../metering/paid-step';
import { rollout } from '../rollouts/rollout';
import { readContents, storeContents } from '../runs/run-context';

export interface ScreenResult {
  passed: boolean;
  gain: number;
  reason: string;
  repeats: Repeats;
}

/** Fresh pairs on the card's own task. The failure that prompted the card was picked for failing, so it doesn't count. */
export async function screenCard(
  step: Step,
  head: Head,
  card: Card,
  repeatability: Repeatability,
): Promise<ScreenResult> {
  return screenPairs(step, SCREENS[repeatability], {
    before: snapshotOf(head),
    after: await snapshotWith(step, head, [await diffOf(step, card)]),
    task: await step.tasks.task('train', card.task),
    drawFor: (pair) =>
      repeatability === 'deterministic' ? FIXED_DRAW : freshDraw(step.meter.terms.payer, card.id, pair),
  });
}

export async function snapshotWith(step: Step, head: Head, diffs: readonly Diff[]): Promise<Snapshot> {
  const contents = await readContents(step, snapshotOf(head));
  return storeContents(step, applyDiff(contents, fuse(diffs), step.spec.artifacts));
}

export async function screenPairs(
  step: Step,
  screen: Screen,
  {
    task,
    drawFor,
    ...sides
  }: { before: Snapshot; after: Snapshot; task: StoredTask; drawFor: (pair: number) => Draw },
): Promise<ScreenResult> {
  const before: number[] = [];
  const after: number[] = [];
  const score = { wins: 0, losses: 0, pairs: 0 };
  while (screenOutcome(score, screen) === 'continue') {
    const old = (await rollout(step, sides.before, task, drawFor(score.pairs))).score;
    const now = (await rollout(step, sides.after, task, drawFor(score.pairs))).score;
    before.push(old);
    after.push(now);
    score.pairs++;
    if (now > old) score.wins++;
    if (now < old) score.losses++;
  }
  return {
    passed: screenOutcome(score, screen) === 'pass',
    gain: (sum(after) - sum(before)) / score.pairs,
    reason: `it won ${score.wins} and lost ${score.losses} of ${score.pairs} on its own task`,
    repeats: plus(repeatsAmong(before), repeatsAmong(after)),
  };
}
