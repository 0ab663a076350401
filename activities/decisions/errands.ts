import type { Paid } from '../../core/budget/metering';
import { decisionOf, type Decision, type Evidence } from '../../core/decisions/decision';
import type { ErrandEntry } from '../../core/decisions/entries';
import type { Errand } from '../../core/decisions/jobs';
import { policyName } from '../../core/decisions/policy';
import { required } from '../../core/errors';
import type { Hash } from '../../core/names';
import type { DecisionSpec } from '../../core/run/spec';
import type { StoredTask } from '../../core/tasks/task';
import { hashValue } from '../../infra/store/hashing';
import { paidStep, type PaidInput, type Step } from '../metering/paid-step';
import type { Services } from '../services';
import { completeScenario } from './complete-scenario';
import { runEvidenceCommand } from './evidence';
import { decisionSpecOf, receiptsOf } from './family-context';
import { asOneCall, searchForExperience, searchWith } from './searches';

export function runErrand(
  services: Services,
  input: PaidInput<{ policy: Hash }>,
): Promise<Paid<{ errand?: Errand }>> {
  const done: { errand?: Errand } = {};
  return paidStep(services, input, done, async (step) => {
    const [{ check, task }, { by }] = [decisionSpecOf(step), required(step.spec.settings.decision, 'job')];
    const entry = await (check
      ? gatherEvidence(step, check, by)
      : decide(step, await step.archive.value<StoredTask>(required(task, 'scenario')), input.policy, by));
    done.errand = { answer: entry.answer, entries: await step.archive.putValue([entry]) };
  });
}

async function decide(step: Step, task: StoredTask, policy: Hash, by: string): Promise<ErrandEntry> {
  const { scenario, warnings } = await completeScenario(step, task, `decision/${step.spec.id}`);
  const { simulations, noise } = decisionSpecOf(step);
  const { found, receipt } = await searchForExperience(
    step,
    { identity: task.identity, scenario, policy },
    { simulations, noise },
  );
  const decision: Decision = {
    ...decisionOf(
      scenario,
      found ?? (await searchWith(step, scenario, policy, { simulations, noise })),
      warnings,
    ),
    run: step.spec.id,
    policy: policyName(policy),
    receipt,
  };
  const { path, status, reward, feasible } = decision;
  const answer = await step.archive.putValue(decision);
  return {
    kind: 'decision',
    by,
    receipt,
    scenario: scenario.name,
    policy,
    answer,
    path,
    status,
    reward,
    feasible,
  };
}

async function gatherEvidence(
  step: Step,
  check: NonNullable<DecisionSpec['check']>,
  by: string,
): Promise<ErrandEntry> {
  const id = hashValue([step.spec.id, step.spec.createdAt, check]);
  const signed = await asOneCall(step, id, (signal) => runEvidenceCommand(step, check, signal));
  const receipt = await (await receiptsOf(step)).keep(signed.receipt);
  const evidence: Evidence = { ...signed, receipt };
  const answer = await step.archive.putValue(evidence);
  return {
    kind: 'evidence',
    by,
    receipt,
    command: check.command,
    arguments: check.arguments,
    passed: signed.passed,
    answer,
  };
}
