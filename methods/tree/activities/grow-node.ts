import { paidStep, type PaidInput } from '../../../activities/metering/paid-step';
import type { Services } from '../../../activities/services';
import type { Paid } from '../../../core/budget/metering';
import { hashValue } from '../../../infra/store/hashing';
import type { Growth, NodePlan } from '../messages';
import type { Execution } from '../node';
import { execute } from './execute';
import { journalOf, markOf } from './journal';
import { isDecidedByReview, review } from './review';
import { writeProgram } from './write-program';

/** write → run → review → record. Each reply is journalled, so a node that is taken up again repeats none. */
export function growNode(services: Services, input: PaidInput<{ plan: NodePlan }>): Promise<Paid<Growth>> {
  const { place, start } = input.plan;
  const growth: Growth = { marks: [], settlements: [] };
  return paidStep(services, input, growth, async (step) => {
    const idOf = (part: string): string => hashValue([step.spec.cacheScope, input.terms.payer, part]);
    const written =
      place.stage === 'seed'
        ? { plan: '', code: await step.archive.text(start) }
        : await writeProgram(step, idOf('write'), input.plan);
    if ('outcome' in written) return void growth.settlements.push(written);

    const execution = await execute(step, idOf('run'), written.code);
    const reviewed = (): Promise<Execution> => review(step, idOf('review'), written.code, execution);
    // A score that needs no review is kept before one is asked for, which the budget may not allow.
    const scored = isDecidedByReview(step, execution) ? await reviewed() : execution;
    const record = {
      ...place,
      ...scored,
      plan: written.plan,
      code: await step.archive.putBlob(written.code),
    };
    growth.marks.push(markOf(await journalOf(step).nodes.createOrAdopt(place.number, record)));
    const { analysis } = scored === execution ? await reviewed() : execution;
    if (analysis !== '') await journalOf(step).recordAnalysis(place.number, analysis);
  });
}
