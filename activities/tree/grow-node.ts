import type { Paid } from '../../core/budget/metering';
import type { Growth, NodePlan } from '../../core/tree/messages';
import { hashValue } from '../../infra/store/hashing';
import { paidStep, type PaidInput } from '../metering/paid-step';
import type { Services } from '../services';
import { execute } from './execute';
import { markOf } from './journal';
import { review } from './review';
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

    const execution = await review(
      step,
      idOf('review'),
      written.code,
      await execute(step, idOf('run'), written.code),
    );
    const record = {
      ...place,
      ...execution,
      plan: written.plan,
      code: await step.archive.putBlob(written.code),
    };
    growth.marks.push(markOf(await step.records.nodes.createOrAdopt(place.number, record)));
  });
}
