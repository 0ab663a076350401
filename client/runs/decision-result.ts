import type { Decision, Evidence, Outcome } from '../../core/decisions/decision';
import type { Job, Training } from '../../core/decisions/jobs';
import { POLICY_ARTIFACT, policyName } from '../../core/decisions/policy';
import { required } from '../../core/errors';
import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/status';
import type { Archive } from '../../infra/store/archive';

/** What a result has with `method: decide`. */
export interface FamilyResult {
  job: Job;
  /** The name of the challenger, or else of the policy that was used. */
  policy?: string;
  training?: Omit<Training, 'policy'>;
  decision?: Pick<Decision, 'scenario' | keyof Outcome>;
  evidence?: Pick<Evidence, 'command' | 'passed'>;
  /** The benchmark's, the decision's or the command's. */
  receipt?: string;
}

export async function familyResultOf(
  archive: Archive,
  spec: RunSpec,
  stored: StoredStatus,
): Promise<FamilyResult> {
  const [{ job }, { training, answer, receipt } = {}] = [
    required(spec.settings.decision, 'job'),
    stored.decision,
  ];
  const blob = stored.head[POLICY_ARTIFACT]?.blob;
  const result: FamilyResult = {
    job,
    policy: blob && policyName(blob),
    training: training && { experience: training.experience, refused: training.refused, fit: training.fit },
    receipt,
  };
  if (answer === undefined) return result;
  const given = await archive.value<Decision | Evidence>(answer);
  if ('command' in given)
    return { ...result, evidence: { command: given.command, passed: given.passed }, receipt: given.receipt };
  const { scenario, path, status, reward, feasible, hardFailure } = given;
  return {
    ...result,
    decision: { scenario, path, status, reward, feasible, hardFailure },
    receipt: given.receipt,
  };
}
