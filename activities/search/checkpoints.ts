import type { Card, Settlement } from '../../core/merge/card';
import type { Hash, RunRef } from '../../core/names';
import type { Checkpoint, Step } from '../../core/search/search';
import { readSettlements } from '../runs/settlements';
import { openRun, type RunContext, type ScopeContext } from '../runs/run-context';
import type { Services } from '../services';
import { unsettledCards } from './unsettled-cards';

export async function saveCheckpoint(
  { records }: RunContext,
  { number, checkpoint }: { number: number; checkpoint: Checkpoint },
): Promise<void> {
  await records.checkpoints.createOrAdopt(number, checkpoint);
}

export async function loadCheckpoint(
  services: Services,
  run: RunRef,
): Promise<{ number: number; value: Checkpoint } | undefined> {
  return (await openRun(services, run)).records.checkpoints.last();
}

/** The numbers of the steps that a checkpoint lacks and that got as far as a worker. */
export async function listSteps(
  { records }: RunContext,
  { open, lastStep }: Omit<Checkpoint, 'state'>,
): Promise<number[]> {
  return (await records.steps.numbers()).filter((number) => number > lastStep || open.includes(number));
}

export async function readSteps({ records }: RunContext, input: { numbers: number[] }): Promise<Step[]> {
  const steps = await Promise.all(input.numbers.map((number) => records.steps.read(number)));
  return steps.filter((step) => step !== undefined);
}

/** What became of these cards, and the cards of a run that has no checkpoint for which nothing has been decided. */
export async function recallCards(
  context: ScopeContext,
  { known, waiting, hasCheckpoint }: { known: Hash[]; waiting: Hash[]; hasCheckpoint: boolean },
): Promise<{ cards: Card[]; settlements: Settlement[] }> {
  const { told, untold } = await readSettlements(context);
  const settlements = [...told, ...untold];
  const settled = [...settlements.map(({ card }) => card), ...waiting];
  const cards = hasCheckpoint ? [] : await unsettledCards(context, settled);
  const wanted = new Set([...known, ...cards.map(({ id }) => id)]);
  return { cards, settlements: settlements.filter(({ card }) => wanted.has(card)) };
}
