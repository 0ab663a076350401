import { Context } from '@temporalio/activity';
import { HEARTBEAT_TIMEOUT_MS, HEARTBEATS_PER_TIMEOUT } from '../core/timing';
import { FREE_STEPS, PAID_STEPS } from '../methods/registry/activities';
import { assemblePool, restage } from './library/assemble-pool';
import { appendEntries, appendRecord, publishRecord, recoverLibrary } from './library/ledger-steps';
import { planOpening, recordOpening } from './library/opening';
import { answerTo, previousStable, recordAnswer, reviewOf } from './library/orders';
import { prepareCommit, prepareRevert, rebase } from './library/prepare';
import { readProof, spendProof } from './library/proofs';
import { chooseTasks, decideAcceptance } from './policies/run-policies';
import { propose } from './proposals/propose';
import { compare } from './rollouts/compare';
import { deliver } from './runs/deliver';
import { checkProposer, checkRollouts } from './runs/preflight';
import { recordProgress } from './runs/record-progress';
import { recoverRun } from './runs/recover-run';
import { concludeTest, questionOf } from './runs/sealed-test';
import { reportEdits } from './runs/settlements';
import { listSteps, loadCheckpoint, readSteps, recallCards, saveCheckpoint } from './search/checkpoints';
import { removalCards } from './search/parts';
import { rollOutVariants } from './search/roll-out';
import type { Services } from './services';

export const controlSteps = {
  recoverLibrary,
  appendRecord,
  publishRecord,
  rebase,
  prepareRevert,
  previousStable,
  answerTo,
  recordAnswer,
  planOpening,
  recordOpening,
  assemblePool,
  restage,
  prepareCommit,
  questionOf,
  deliver,
  concludeTest,
  recordProgress,
  recoverRun,
  reportEdits,
  saveCheckpoint,
  loadCheckpoint,
  listSteps,
  readSteps,
  recallCards,
  removalCards,
  reviewOf,
  appendEntries,
  readProof,
  spendProof,
  ...FREE_STEPS,
};

/** Shows that a worker serves the queue. */
const ping = (): Promise<void> => Promise.resolve();

const rolloutSteps = {
  ping,
  checkRollouts,
  checkProposer,
  rollOutVariants,
  propose,
  compare,
  chooseTasks,
  decideAcceptance,
  ...PAID_STEPS,
};

type Steps = Record<string, (services: Services, input: never) => Promise<unknown>>;
type Bound<T extends Steps> = { [Name in keyof T]: (input: Parameters<T[Name]>[1]) => ReturnType<T[Name]> };

/** The ledger, merging and progress. None of it is paid for. */
export type ControlActivities = Bound<typeof controlSteps>;
/** Whatever calls a model or a hook. */
export type RolloutActivities = Bound<typeof rolloutSteps>;

export function controlActivities(services: Services): ControlActivities {
  return bind(services, controlSteps);
}

export function rolloutActivities(services: Services): RolloutActivities {
  return bind(services, rolloutSteps);
}

function bind<T extends Steps>(services: Services, steps: T): Bound<T> {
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
