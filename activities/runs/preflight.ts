// A few calls before the search, which show that it can work at all.
import type { Snapshot } from '../../core/artifacts/artifact';
import type { Paid } from '../../core/budget/metering';
import { range } from '../../core/collections';
import { InputError, required } from '../../core/errors';
import { asText } from '../../core/json';
import { mayRepairAgent, PREFLIGHT_TRIES } from '../../core/run/preflight';
import { scorersIn } from '../../core/scorers/measures';
import type { TaskResult } from '../../core/search/search';
import type { StoredTask } from '../../core/tasks/task';
import { clipped, counted } from '../../core/text';
import { freshDraw } from '../../core/trial/draws';
import { hashValue } from '../../infra/store/hashing';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import { evidenceOf } from '../proposals/brief';
import { askProposer, cutOff } from '../proposals/proposers';
import { rollout, type Rollout } from '../rollouts/rollout';
import { scoreOutput } from '../rollouts/scoring';
import type { Services } from '../services';
import { readContents } from './run-context';

type Input = PaidInput<{ snapshot: Snapshot }>;

/** An error goes into Temporal's history. */
const QUOTED_CHARS = 300;
const TRACEBACK_CHARS = 2000;

function quoted(text: string): string {
  return JSON.stringify(clipped(text, QUOTED_CHARS));
}

/** Rolls out training tasks until the agent has answered one, and a scorer that isn't ours has passed something. */
export function checkRollouts(services: Services, input: Input): Promise<Paid<TaskResult[]>> {
  const results: TaskResult[] = [];
  return paidStep(services, input, results, async (paid) => {
    const step = { ...paid, isPreflight: true };
    const { spec, tasks } = step;
    const { agent } = spec;
    const [scorer] = scorersIn(spec.scorer);
    // A command scores the agent's workspace, of which an expected value says nothing. Nor does it of the others.
    let canPass = ['built-in', 'command', 'assertions', 'reported'].includes(scorer?.kind ?? '');
    const isOwnCode = agent?.kind === 'function' || (agent?.kind === 'command' && !agent.preset);
    const mustAnswer =
      agent?.kind === 'model' ||
      (isOwnCode && !mayRepairAgent(spec.artifacts, await readContents(step, input.snapshot)));
    let hasAnswered = !mustAnswer;
    let last: Rollout | undefined;
    for (const position of range(Math.min(PREFLIGHT_TRIES, tasks.size('train')))) {
      const task = await tasks.task('train', position);
      last = await rollout(step, input.snapshot, task, freshDraw(spec.id, spec.createdAt, 'preflight'));
      const { id, score, agentFailed, trace } = last;
      results.push({ task: position, rollout: id, score });
      // An agent that fails on what a model told it may be mended by a better prompt.
      hasAnswered ||= !agentFailed || (isOwnCode && trace !== undefined);
      canPass ||= score > 0 || (await mayPassExpected(step, input.snapshot, task, position));
      if (hasAnswered && canPass) {
        const { head } = required(await step.records.opening(), 'opening');
        const variants = [{ cards: [], snapshot: input.snapshot, results }];
        return step.records.recordRollouts(0, undefined, { head, variants });
      }
    }
    const { feedback } = required(last, 'rollout');
    throw new InputError(
      hasAnswered
        ? `the scorer gave 0 to the agent's answers and to the expected ones, on ${counted(results.length, 'task')}. It last said ${quoted(feedback)}. If that is as it should be, set "search.preflight: false".`
        : `the agent answered none of ${counted(results.length, 'task')}. ${isOwnCode ? `If a better prompt can mend that, set "search.preflight: false". ${clipped(feedback, TRACEBACK_CHARS)}` : `${clipped(feedback, QUOTED_CHARS)}. Reasoning counts against agent.maxTokens.`}`,
    );
  });
}

/** True too where it can't be told: there is no expected value, or the scorer doesn't take it for an output. */
async function mayPassExpected(
  step: Step,
  snapshot: Snapshot,
  task: StoredTask,
  position: number,
): Promise<boolean> {
  if (task.expected === undefined) return true;
  const id = hashValue([step.spec.id, step.spec.createdAt, 'preflight', position]);
  const attempt = { id, task, contents: await readContents(step, snapshot) };
  try {
    return (await scoreOutput(step, attempt, { output: asText(task.expected) })).score > 0;
  } catch (error) {
    if (error instanceof InputError && scorersIn(step.spec.scorer)[0]?.kind !== 'judge') return true;
    throw error;
  }
}

/** A weak proposer is no reason to stop, so any reply that the provider lets it finish will do. */
export function checkProposer(
  services: Services,
  input: Input & { results: TaskResult[] },
): Promise<Paid<null>> {
  return paidStep(services, input, null, async (step) => {
    const { spec } = step;
    const request = {
      artifact: required(spec.settings.editable[0], 'artifact'),
      contents: await readContents(step, input.snapshot),
      evidence: await evidenceOf(step, input.results),
      briefing: { tried: [] },
      asPatch: true,
    };
    const atLimit = spec.proposer?.kind === 'model' && cutOff(spec.proposer).reason;
    let reason = '';
    for (const attempt of range(PREFLIGHT_TRIES)) {
      const id = hashValue([spec.id, spec.createdAt, 'preflight proposal', attempt]);
      const answer = await askProposer(step, { ...request, id });
      if (!('refused' in answer) || !(answer.refused === 'proposer-error' || answer.reason === atLimit))
        return;
      ({ reason } = answer);
    }
    throw new InputError(`the proposer gave no whole reply in ${PREFLIGHT_TRIES} tries: ${reason}`);
  });
}
