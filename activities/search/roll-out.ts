import { withoutFrozenSections } from '../../core/artifacts/parts';
import type { Paid } from '../../core/budget/metering';
import { mapValues, mapValuesAsync, pick } from '../../core/collections';
import { InputError, required } from '../../core/errors';
import type { Hash } from '../../core/names';
import type { RunSpec } from '../../core/run/spec';
import { predictionOf, weighedScore } from '../../core/scorers/macro-f1';
import { builtInOf } from '../../core/scorers/measures';
import { learnDuration, NO_DURATIONS, type Durations } from '../../core/search/durations';
import type { RolloutLog, RolloutPage, RolloutStep, TaskResult } from '../../core/search/search';
import { blame, stagesOf } from '../../core/search/spreading';
import { buildVariant } from '../../core/search/variants';
import type { StoredTask } from '../../core/tasks/task';
import { freshDraw } from '../../core/trial/draws';
import { hashBytes } from '../../infra/store/hashing';
import { diffOf } from '../library/cards';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import { sampleOf } from '../proposals/brief';
import { rollout, type Rollout } from '../rollouts/rollout';
import { readHead } from '../runs/run-context';
import type { Services } from '../services';
import { logStep, type SearchStep } from './steps';

export interface Rollouts extends RolloutLog {
  /** Rollouts in which the agent itself failed. */
  agentErrors: Hash[];
  durations: Durations;
}

/** Builds each variant and rolls it out on its tasks, one after another, so that its prompt stays in a provider's cache. */
export function rollOutVariants(
  services: Services,
  input: PaidInput<SearchStep<RolloutStep>>,
): Promise<Paid<Rollouts>> {
  const log: Rollouts = { variants: [], stale: [], agentErrors: [], durations: NO_DURATIONS };
  return paidStep(services, input, log, async (step) => {
    await logStep(step, input);
    const page: RolloutPage = { head: input.step.head, variants: [] };
    try {
      await rollOutEach(step, input, log, page);
    } finally {
      await step.records.recordRollouts(input.step.number, input.series, page);
    }
  });
}

async function rollOutEach(
  step: Step,
  input: SearchStep<RolloutStep>,
  log: Rollouts,
  page: RolloutPage,
): Promise<void> {
  const { spec, meter } = step;
  const head = await readHead(step, input.step.head);
  const rules = spec.settings.evaluation ? withoutFrozenSections(spec.artifacts) : spec.artifacts;
  const diffsById = await mapValuesAsync(input.step.cards, (id) => diffOf(step, id));
  // A search numbers the training tasks first, and then validation's.
  const train = step.tasks.size('train');
  let draws = 0;
  for (const { edits, tasks } of input.step.variants) {
    const diffs = edits.map((id) => ({ id, diff: required(diffsById[id], `edit ${id}`) }));
    const { contents, applied, stale } = buildVariant(head, diffs, rules);
    // The step's log is enough to build it again, so it costs the store no write.
    const snapshot = mapValues(contents, (content) => hashBytes(content));
    const results: TaskResult[] = [];
    log.variants.push({ edits: applied, results });
    log.stale.push(...stale);
    const kept: RolloutPage['variants'][number]['results'] = [];
    page.variants.push({
      cards: applied.map((id) => required(input.step.cards[id], id)),
      snapshot,
      results: kept,
    });
    for (const position of tasks) {
      const task = await (position < train
        ? step.tasks.task('train', position)
        : step.tasks.task('validation', position - train));
      const [began, requests] = [Date.now(), meter.freshRequests];
      const draw = freshDraw(spec.id, spec.createdAt, input.series ?? 'search', input.step.number, draws++);
      const made = await rollout(step, snapshot, task, draw, contents);
      const { id, score, agentFailed, stages } = made;
      const blamed = agentFailed || spec.settings.evaluation ? undefined : blameFor(spec, score, stages);
      results.push({
        task: position,
        rollout: id,
        score: await weighed(step, task, made),
        blamed,
        held: heldIn(spec, made),
      });
      kept.push({ task: position, rollout: id, score });
      if (agentFailed) log.agentErrors.push(id);
      if (meter.freshRequests > requests)
        log.durations = learnDuration(log.durations, task.input.length, Date.now() - began);
    }
  }
}

/** With macro-F1, an error counts for as much as it costs that. */
async function weighed(
  step: Step,
  { expected }: StoredTask,
  { score, output, agentFailed }: Rollout,
): Promise<number> {
  if (builtInOf(step.spec.scorer) !== 'macro-f1') return score;
  return weighedScore(predictionOf(agentFailed ? '' : output, expected), (await sampleOf(step)).counts);
}

function heldIn({ settings }: RunSpec, { measures = {} }: Rollout): TaskResult['held'] {
  const held = pick(measures, Object.keys(settings.objectives?.hold ?? {}));
  return settings.objectives && mapValues(held, (value) => Number(value.toPrecision(4)));
}

function blameFor(
  { settings, artifacts }: RunSpec,
  score: number,
  stages: Record<string, number> | undefined,
): string | undefined {
  if (settings.parallel !== 'pipeline' || score >= settings.solvedAt) return undefined;
  const order = stagesOf(artifacts);
  if (stages && Object.keys(stages).every((id) => order.includes(id)))
    return blame(order, stages, settings.solvedAt);
  throw new InputError(
    `"parallel: pipeline" needs the agent or the scorer to reply with "stages": a score for any of ${order.join(', ')}`,
  );
}
