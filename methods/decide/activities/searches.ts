// A search as the engine's unit of work: one call, journalled like any rollout.
import { setImmediate } from 'node:timers/promises';
import { limitAsync } from 'es-toolkit/promise';
import type { Step } from '../../../activities/metering/paid-step';
import type { Rollout } from '../../../activities/rollouts/rollout';
import type { Snapshot } from '../../../core/artifacts/artifact';
import { NO_COST } from '../../../core/budget/usage';
import { range } from '../../../core/collections';
import { required } from '../../../core/errors';
import { POLICY_ARTIFACT } from '../../../core/ledger/library';
import type { Hash } from '../../../core/names';
import type { StoredTask } from '../../../core/tasks/task';
import type { Draw } from '../../../core/trial/draws';
import { summaryKey, type StoredSummary } from '../../../infra/runs/journal';
import { hashValue } from '../../../infra/store/hashing';
import { outcomeOf } from '../decision';
import { search, type Search, type SearchOptions } from '../puct';
import type { Scenario } from '../scenario';
import { completeScenario } from './complete-scenario';
import { decisionSpecOf, readPolicy, receiptsOf } from './family-context';

/** A search is all computing. However many steps have one, the event loop turns between them, so heartbeats get out. */
export const inTurn = limitAsync(<T>(compute: () => T): Promise<T> => setImmediate().then(compute), 1);

export async function searchWith(
  step: Step,
  scenario: Scenario,
  policy: Hash,
  options: SearchOptions,
): Promise<Search> {
  const overlay = await readPolicy(step, policy);
  return inTurn(() => search(scenario, overlay, options));
}

export async function asOneCall<T>(
  step: Step,
  id: Hash,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  const charge = { id, part: 'search', opens: 'rollout', most: NO_COST } as const;
  return (await step.meter.pay(charge, async (signal) => ({ value: await work(signal), cost: NO_COST })))
    .value;
}

/** For benchmarks and evaluations. It leaves no experience, so nothing is ever learned from a hidden scenario. */
export async function scoreDecision(
  step: Step,
  snapshot: Snapshot,
  task: StoredTask,
  draw: Draw,
): Promise<Rollout> {
  const { scenario, warnings } = await completeScenario(step, task, draw.id);
  const [began, policy] = [Date.now(), required(snapshot[POLICY_ARTIFACT], 'policy')];
  const id = hashValue([step.spec.cacheScope, policy, task.id, task.input, draw.id]);
  const outcome = await asOneCall(step, id, async () =>
    outcomeOf(await searchWith(step, scenario, policy, { simulations: decisionSpecOf(step).simulations })),
  );
  const summary = await step.meter.store<StoredSummary>(summaryKey(id), {
    task: task.id,
    output: JSON.stringify(outcome),
    // The engine's scores run from 0 to 1.
    score: (outcome.reward + 1) / 2,
    feedback: warnings.join('\n'),
    agentFailed: false,
    ms: Date.now() - began,
    bills: step.meter.billsOf(id),
  });
  return { id, ...summary };
}

/** Searches, and stores a receipt from which training can run the same search again. `found` is absent if the journal had it. */
export async function searchForExperience(
  step: Step,
  { identity, scenario, policy }: { identity: string; scenario: Scenario; policy: Hash },
  options: SearchOptions,
): Promise<{ found?: Search; receipt: string }> {
  const [receipts, { id, createdAt }] = [await receiptsOf(step), step.spec];
  const asked = { identity, scenario: await step.archive.putValue(scenario), policy, ...options };
  let found: Search | undefined;
  const receipt = await asOneCall(step, hashValue([id, createdAt, asked]), async () => {
    found = await searchWith(step, scenario, policy, options);
    const { path, reward } = outcomeOf(found);
    const { receiptSeconds } = decisionSpecOf(step);
    return receipts.sign('experience', { ...asked, path, reward }, receiptSeconds.experience);
  });
  return { found, receipt: await receipts.keep(receipt) };
}

/** Episodes go round the training scenarios. Those on one scenario share its actors' moves. */
export async function practise(
  step: Step,
  { policy, from, count }: { policy: Hash; from: number; count: number },
): Promise<void> {
  const { tasks, spec } = step;
  const simulations = decisionSpecOf(step).trainingSimulations;
  for (const episode of range(count, from)) {
    const task = await tasks.task('train', episode % tasks.size('train'));
    const { scenario } = await completeScenario(step, task, `practice/${spec.id}`);
    const noise = `${spec.settings.seed}/${episode}`;
    await searchForExperience(step, { identity: task.identity, scenario, policy }, { simulations, noise });
  }
}
