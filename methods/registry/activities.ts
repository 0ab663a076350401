// The steps that methods have of their own.
import { paidStep, type PaidInput, type Step } from '../../activities/metering/paid-step';
import type { rollout } from '../../activities/rollouts/rollout';
import { openRun, type RunContext } from '../../activities/runs/run-context';
import type { Services } from '../../activities/services';
import type { Paid } from '../../core/budget/metering';
import type { FreeSteps, MethodName, PaidSteps } from '../../core/method/extensions';
import type { RunRef } from '../../core/names';
import type { TestResult } from '../../core/statistics/confirmation';
import type { ResultRow } from '../../core/trial/assignment';
import type { Archive } from '../../infra/store/archive';
import { certifyBenchmark, setbacksIn } from '../decide/activities/benchmark';
import { answerRequest } from '../decide/activities/requests';
import { practise, scoreDecision } from '../decide/activities/searches';
import { fitPolicy, listExperience, studyExperience } from '../decide/activities/train';
import { breed } from '../population/activities/breed';
import { openPopulation, rateDebates } from '../population/activities/census';
import { holdPhase } from '../population/activities/hold-phase';
import { growNode } from '../tree/activities/grow-node';
import { recoverTree } from '../tree/activities/journal';
import { rerunBest } from '../tree/activities/rerun';

type Paying = {
  [Name in keyof PaidSteps]?: (
    services: Services,
    input: PaidInput<Parameters<PaidSteps[Name]>[0]>,
  ) => Promise<Paid<ReturnType<PaidSteps[Name]> | undefined>>;
};
type Free = {
  [Name in keyof FreeSteps]: (
    services: Services,
    input: { run: RunRef } & Parameters<FreeSteps[Name]>[0],
  ) => Promise<ReturnType<FreeSteps[Name]>>;
};

/** For a step that has nothing to show if it halts. */
function whole<Input, Output>(work: (step: Step, input: Input) => Promise<Output>) {
  return async (services: Services, input: PaidInput<Input>): Promise<Paid<Output | undefined>> => {
    let value: Output | undefined;
    const paid = await paidStep(services, input, null, async (step) => {
      value = await work(step, input);
    });
    return { ...paid, value };
  };
}

function inRun<Input, Output>(work: (context: RunContext, input: Input) => Promise<Output>) {
  return async (services: Services, input: { run: RunRef } & Input) =>
    work(await openRun(services, input.run), input);
}

export const PAID_STEPS = {
  ...({
    growNode,
    rerunBest,
    breed: whole(breed),
    answerRequest: whole(answerRequest),
    practise: whole(practise),
    studyExperience: whole(studyExperience),
    fitPolicy: whole(fitPolicy),
  } satisfies Paying),
  holdPhase: whole(holdPhase),
};

export const FREE_STEPS = {
  recoverTree: inRun(recoverTree),
  openPopulation: inRun(openPopulation),
  rateDebates: inRun(rateDebates),
  listExperience: inRun(listExperience),
  certifyBenchmark,
} satisfies Free;

interface Scoring {
  /** In place of the agent and the scorer. */
  rollout: typeof rollout;
  setbacksIn(archive: Archive, rows: readonly ResultRow[]): Promise<TestResult['setbacks']>;
}

/** How a comparison scores a task, where that is no rollout of an agent. */
export const SCORING: Partial<Record<MethodName, Scoring>> = {
  decide: { rollout: scoreDecision, setbacksIn },
};
