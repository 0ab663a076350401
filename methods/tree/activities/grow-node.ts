import { paidStep, type PaidInput } from '../../../activities/metering/paid-step';
import type { Services } from '../../../activities/services';
import type { Paid } from '../../../core/budget/metering';
import { stepName } from '../../../core/names';
import { hashValue } from '../../../infra/store/hashing';
import { featuresOf } from '../features';
import type { Execution } from '../node';
import type { Growth, NodePlan } from '../records';
import { execute } from './execute';
import { archiveOf, journalOf, markOf } from './journal';
import { isDecidedByReview, review } from './review';
import { writeProgram } from './write-program';

/** write → run → review → record. Each reply is journalled, so a node that is taken up again repeats none. */
export function growNode(services: Services, input: PaidInput<{ plan: NodePlan }>): Promise<Paid<Growth>> {
  const growth: Growth = { marks: [], settlements: [] };
  return paidStep(services, input, growth, async (step) => {
    const hasSeed = input.plan.start !== step.spec.settings.tree?.blank;
    const name = stepName(input.run, 'tree-1', input.plan.place.number + Number(hasSeed));
    const idOf = (...parts: string[]): string => hashValue([step.spec.cacheScope, name, ...parts]);
    // A run that has started again may have chosen another parent than the journalled reply was written for.
    const plan = await step.meter.once({ id: idOf('plan'), part: 'plan' }, () => Promise.resolve(input.plan));
    const { place, start } = plan;
    const written =
      place.stage === 'seed'
        ? { plan: '', code: await step.archive.text(start) }
        : await writeProgram(step, idOf('write'), plan);
    if ('outcome' in written) return void growth.settlements.push(written);

    // Where the journal had no plan, the same reply may now have made another program, which must be run afresh.
    const program = 'claimed' in written && written.claimed ? [written.claimed] : [];
    const execution = await execute(step, idOf('run', ...program), written.code);
    const reviewed = (): Promise<Execution> =>
      review(step, idOf('review', ...program), written.code, execution);
    // A score that needs no review is kept before one is asked for, which the budget may not allow.
    const scored = isDecidedByReview(step, execution) ? await reviewed() : execution;
    const { metrics, ...outcome } = scored;
    const archive = archiveOf(step);
    const record = {
      ...place,
      ...outcome,
      ...(archive && { features: featuresOf(archive, written.code, metrics) }),
      plan: written.plan,
      code: await step.archive.putBlob(written.code),
    };
    growth.marks.push(markOf(await journalOf(step).nodes.createOrAdopt(place.number, record)));
    const { analysis } = scored === execution ? await reviewed() : execution;
    if (analysis !== '') await journalOf(step).recordAnalysis(place.number, analysis);
  });
}
