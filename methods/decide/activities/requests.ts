import { pick } from 'es-toolkit/object';
import type { Step } from '../../../activities/metering/paid-step';
import { required } from '../../../core/errors';
import type { Hash } from '../../../core/names';
import type { StoredTask } from '../../../core/tasks/task';
import { hashValue } from '../../../infra/store/hashing';
import { decisionOf, type Decision, type Evidence } from '../decision';
import { policyName } from '../policy';
import type { Answered, DecisionSpec, RequestEntry } from '../records';
import { completeScenario } from './complete-scenario';
import { runEvidenceCommand } from './evidence';
import { decisionSpecOf, receiptsOf } from './family-context';
import { asOneCall, searchForExperience, searchWith } from './searches';

export async function answerRequest(step: Step, { policy }: { policy: Hash }): Promise<Answered> {
  const [{ check, task }, { by }] = [decisionSpecOf(step), required(step.spec.settings.decision, 'job')];
  const entry = await (check
    ? gatherEvidence(step, check, by)
    : decide(step, await step.archive.value<StoredTask>(required(task, 'scenario')), policy, by));
  return { answer: entry.answer, entries: await step.archive.putValue([entry]) };
}

async function decide(step: Step, task: StoredTask, policy: Hash, by: string): Promise<RequestEntry> {
  const { scenario, warnings } = await completeScenario(step, task, `decision/${step.spec.id}`);
  const { simulations, noise } = decisionSpecOf(step);
  const options = { simulations, noise };
  const asked = { identity: task.identity, scenario, policy };
  const { found, receipt } = await searchForExperience(step, asked, options);
  const made = decisionOf(scenario, found ?? (await searchWith(step, scenario, policy, options)), warnings);
  const decision: Decision = { ...made, run: step.spec.id, policy: policyName(policy), receipt };
  const answer = await step.archive.putValue(decision);
  const outcome = pick(decision, ['path', 'status', 'reward', 'feasible']);
  return { kind: 'decision', by, receipt, scenario: scenario.name, policy, answer, ...outcome };
}

async function gatherEvidence(
  step: Step,
  check: NonNullable<DecisionSpec['check']>,
  by: string,
): Promise<RequestEntry> {
  const id = hashValue([step.spec.id, step.spec.createdAt, check]);
  const signed = await asOneCall(step, id, (signal) => runEvidenceCommand(step, check, signal));
  const receipt = await (await receiptsOf(step)).keep(signed.receipt);
  const evidence: Evidence = { ...signed, receipt };
  const answer = await step.archive.putValue(evidence);
  return { kind: 'evidence', by, receipt, ...pick(signed, ['command', 'arguments', 'passed']), answer };
}
