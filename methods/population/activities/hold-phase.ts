import type { Step } from '../../../activities/metering/paid-step';
import { rollout } from '../../../activities/rollouts/rollout';
import { storeContents } from '../../../activities/runs/run-context';
import { required } from '../../../core/errors';
import type { Hash } from '../../../core/names';
import type { StoredTask } from '../../../core/tasks/task';
import { freshDraw } from '../../../core/trial/draws';
import { advance, type DebateContext } from '../debate/phases';
import { openDebate, type Transcript } from '../debate/transcript';
import { promptOf } from '../expression';
import type { Population } from '../generation';
import type { DebatePlan, DebateProgress } from '../records';
import { populationSpecOf } from './census';

/** One phase of a debate. Each turn is a rollout of the run's agent, and is journalled as any other. */
export async function holdPhase(
  step: Step,
  { name, from, settled }: { name: string; from: DebatePlan | Hash; settled?: Hash },
): Promise<DebateProgress> {
  const { archive } = step;
  const before = typeof from === 'string' ? await archive.value<Transcript>(from) : await open(step, from);
  const subDebate = settled === undefined ? undefined : await archive.value<Transcript>(settled);
  const after = await advance(before, await contextFor(step, name, before), subDebate);
  return {
    transcript: await archive.putValue(after),
    next: after.next,
    child: after.pending && (await archive.putValue(after.pending)),
  };
}

async function open(step: Step, { id, population, seats, task }: DebatePlan): Promise<Transcript> {
  const { debate, question } = populationSpecOf(step);
  const { genomes } = await step.archive.value<Population>(population);
  const asked =
    task === undefined ? required(question, 'question') : (await step.tasks.task('train', task)).input;
  const left = { calls: debate.calls, ms: 1000 * debate.seconds };
  return openDebate(
    { id, depth: 0, question: asked, task, left },
    seats.map((seat) => required(genomes[seat], 'genome')),
  );
}

async function contextFor(
  step: Step,
  name: string,
  { id, depth, task: position, question }: Transcript,
): Promise<DebateContext> {
  const { spec } = step;
  const { breeding, debate, artifact } = populationSpecOf(step);
  const task: StoredTask =
    position === undefined
      ? { id, identity: id, input: question, meta: {} }
      : await step.tasks.task('train', position);
  return {
    breeding,
    debate,
    seed: spec.settings.seed,

    async speak(genome, { speech, text, facts }, seat) {
      const isScored =
        speech === 'propose' && depth === 0 && position !== undefined && spec.scorer !== undefined;
      // A model would be shown `meta`, and has the same in its text.
      const meta = spec.agent?.kind === 'model' ? task.meta : { ...task.meta, debate: facts };
      const { output, score, agentFailed, ms, ...made } = await rollout(
        { ...step, spec: isScored ? spec : { ...spec, scorer: undefined } },
        await storeContents(step, { [artifact]: promptOf(genome) }),
        { ...task, input: text, meta },
        freshDraw(name, speech, seat),
      );
      return {
        ms,
        failure: agentFailed ? made.id : undefined,
        text: agentFailed ? null : output,
        score: isScored ? score : undefined,
      };
    },
  };
}
