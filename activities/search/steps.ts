// What the steps of a search share.
import type { Step as PlannedStep } from '../../core/search/search';
import type { ScopeContext } from '../runs/run-context';

export interface SearchStep<T extends PlannedStep> {
  step: T;
  /** Names an experiment that is not the run's search. Its steps aren't logged. */
  series?: string;
}

/** Written before anything is paid for, so that a search which goes on from the store can find what the step bought. */
export async function logStep(
  { records }: ScopeContext,
  { step, series }: SearchStep<PlannedStep>,
): Promise<void> {
  if (series === undefined && (await records.steps.read(step.number)) === undefined)
    await records.steps.createOrAdopt(step.number, step);
}
