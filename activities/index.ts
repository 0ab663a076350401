import { Context } from '@temporalio/activity';
import type { LibraryRef, RunRef } from '../core/names';
import { HEARTBEAT_TIMEOUT_MS, HEARTBEATS_PER_TIMEOUT } from '../core/timing';
import type { Ledger } from '../infra/ledger/ledger';
import { FREE_STEPS, PAID_STEPS } from '../methods/registry/activities';
import { assemblePool, restage } from './library/assemble-pool';
import { removalCards } from './library/cards';
import { appendEntries, appendRecord, ledgerOf, publishRecord, recoverLibrary } from './library/ledger-steps';
import { planOpening, recordOpening } from './library/opening';
import { answerTo, previousStable, readProof, recordAnswer, reviewOf, spendProof } from './library/orders';
import { prepareCommit, prepareRevert, rebase } from './library/prepare';
import { planLook, planSpending } from './library/test-rows';
import { ruling, type Ruling } from './policies/ruling';
import { chooseTasks, decideAcceptance } from './policies/run-policies';
import { propose } from './proposals/propose';
import { compare } from './rollouts/compare';
import { deliver } from './runs/deliver';
import { checkProposer, checkRollouts } from './runs/preflight';
import { recordProgress } from './runs/record-progress';
import { recoverRun } from './runs/recover-run';
import { openRun, openScope, type RunContext, type RunScope, type ScopeContext } from './runs/run-context';
import { concludeTest, questionOf } from './runs/sealed-test';
import { reportEdits } from './runs/settlements';
import { listSteps, loadCheckpoint, readSteps, recallCards, saveCheckpoint } from './search/checkpoints';
import { rollOutVariants } from './search/roll-out';
import type { Services } from './services';

export const controlSteps = {
  recoverLibrary,
  appendRecord: onLibrary(appendRecord),
  publishRecord: onLibrary(publishRecord),
  rebase: onRun(rebase),
  prepareRevert: onRun(prepareRevert),
  previousStable,
  answerTo: onLibrary(answerTo),
  recordAnswer: onLibrary(recordAnswer),
  planOpening: ruled(onRun(planOpening)),
  recordOpening: onRun(recordOpening),
  assemblePool: ruled(onRun(assemblePool)),
  restage: onRun(restage),
  prepareCommit: onRun(prepareCommit),
  questionOf,
  planLook: onRun(planLook),
  planSpending: onLibrary(planSpending),
  deliver,
  concludeTest: onRun(concludeTest),
  recordProgress,
  recoverRun,
  reportEdits: onRun(reportEdits),
  saveCheckpoint: onRun(saveCheckpoint),
  loadCheckpoint,
  listSteps: onRun(listSteps),
  readSteps: onRun(readSteps),
  recallCards: onScope(recallCards),
  removalCards: onRun(removalCards),
  reviewOf: onLibrary(reviewOf),
  appendEntries: onLibrary(appendEntries),
  readProof: ruled(onLibrary(readProof)),
  spendProof: ruled(onLibrary(spendProof)),
  ...FREE_STEPS,
};

/** Shows that a worker serves the queue. */
const ping = (): Promise<void> => Promise.resolve();

export const rolloutSteps = {
  ping,
  checkRollouts,
  checkProposer,
  rollOutVariants,
  propose,
  compare,
  chooseTasks: ruled(onScope(chooseTasks)),
  decideAcceptance: ruled(onScope(decideAcceptance)),
  ...PAID_STEPS,
};

type Step<Input, Result, Given = Services> = (given: Given, input: Input) => Promise<Result>;
type InLibrary = { library: LibraryRef };
type Steps = Record<string, Step<never, unknown>>;
type Bound<T extends Steps> = { [Name in keyof T]: (input: Parameters<T[Name]>[1]) => ReturnType<T[Name]> };

/** The ledger, merging and progress. None of it is paid for. */
export type ControlActivities = Bound<typeof controlSteps>;
/** Whatever calls a model or a hook. */
export type RolloutActivities = Bound<typeof rolloutSteps>;

function onRun<Input, Result>(step: Step<Input, Result, RunContext>): Step<Input & { run: RunRef }, Result> {
  return async (services, input) => step(await openRun(services, input.run), input);
}

function onScope<Input, Result>(step: Step<Input, Result, ScopeContext>): Step<Input & RunScope, Result> {
  return async (services, input) => step(await openScope(services, input), input);
}

function onLibrary<Input, Result>(step: Step<Input, Result, Ledger>): Step<Input & InLibrary, Result> {
  return (services, input) => step(ledgerOf(services, input.library), input);
}

function ruled<Input, Result>(step: Step<Input, Result>): Step<Input, Ruling<Result>> {
  return (services, input) => ruling(() => step(services, input));
}

export function bind<T extends Steps>(services: Services, steps: T): Bound<T> {
  const bound = Object.entries(steps).map(([name, step]) => [
    name,
    (input: never) => withHeartbeat(() => step(services, input)),
  ]);
  return Object.fromEntries(bound) as Bound<T>;
}

/** Heartbeats carry nothing: the journal says how far a step has come. */
async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const { heartbeatTimeoutMs = HEARTBEAT_TIMEOUT_MS } = context.info;
  const timer = setInterval(() => context.heartbeat(), heartbeatTimeoutMs / HEARTBEATS_PER_TIMEOUT);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
