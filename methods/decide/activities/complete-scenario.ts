import type { Step } from '../../../activities/metering/paid-step';
import { rollout } from '../../../activities/rollouts/rollout';
import { InputError } from '../../../core/errors';
import type { AgentSpec } from '../../../core/run/spec';
import type { StoredTask } from '../../../core/tasks/task';
import { clipped } from '../../../core/text';
import { hashValue } from '../../../infra/store/hashing';
import { phaseOf, PHASES, type Scenario } from '../scenario';
import {
  questionForActor,
  questionForAssessor,
  withActorsMoves,
  withVerdicts,
  type Question,
} from '../speakers';
import { withEvidence } from './evidence';
import { decisionSpecOf } from './family-context';

/**
 * Phase by phase: the actors add moves, their evidence is checked, and the assessor measures what is unmeasured.
 * No policy has a part in it, so champion and challenger search the very same moves, which are paid for once.
 */
export async function completeScenario(
  step: Step,
  task: StoredTask,
  draw: string,
): Promise<{ scenario: Scenario; warnings: string[] }> {
  const [{ actors, assessor, commands }, warnings] = [decisionSpecOf(step), [] as string[]];
  const given = JSON.parse(task.input) as Scenario;
  if (given.isComplete) return { scenario: given, warnings };
  const id = hashValue([step.spec.cacheScope, task.input, draw]);
  const warn = (text: string): void => void warnings.push(text);

  const ask = async (
    who: string,
    agent: AgentSpec,
    turn: string,
    { input, meta }: Question,
  ): Promise<string> => {
    const { output, agentFailed, feedback } = await rollout(
      { ...step, spec: { ...step.spec, agent, artifacts: {} } },
      {},
      { id: `${task.id}/${turn}`, identity: task.identity, input, meta: agent.kind === 'model' ? {} : meta },
      { id: `${id}/${who}`, shared: true },
    );
    if (agentFailed) warn(`${turn}: ${clipped(feedback, 300)}`);
    return agentFailed ? '[]' : output;
  };

  let scenario: Scenario = { ...given, moves: [] };
  for (const kind of PHASES) {
    const [earlier, written] = [scenario.moves, given.moves.filter((move) => phaseOf(move) === kind)];
    scenario = { ...scenario, moves: [...earlier, ...written] };
    const question = questionForActor(scenario, kind, Object.keys(commands));
    for (const [actor, agent] of Object.entries(actors)) {
      const output = await ask(`actors/${actor}`, agent, `${actor}.${kind}`, question);
      scenario = withActorsMoves(scenario, { actor, kind, output }, warn);
    }

    const moves = [...earlier];
    for (const move of scenario.moves.slice(earlier.length)) {
      const isActors = !written.includes(move);
      const checked = await withEvidence(step, id, move, { isActors, warn }).catch((error: unknown) => {
        throw error instanceof InputError
          ? new InputError(`scenario ${given.name}, ${error.message}`)
          : error;
      });
      moves.push(checked);
    }
    scenario = { ...scenario, moves };

    const unmeasured = moves
      .slice(earlier.length)
      .filter((move) => !move.measured && move.kind !== 'abstain');
    if (assessor === undefined || unmeasured.length === 0) continue;
    const request = questionForAssessor(scenario, unmeasured);
    const output = await ask('assessor', assessor, `assessor.${kind}`, request);
    scenario = withVerdicts(scenario, unmeasured, output, warn);
  }
  return { scenario: { ...scenario, isComplete: true }, warnings };
}
