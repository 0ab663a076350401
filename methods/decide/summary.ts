import { required } from '../../core/errors';
import { signed } from '../../core/ledger/describe';
import { POLICY_ARTIFACT } from '../../core/ledger/library';
import type { BlobReader, Summary } from '../../core/method/method';
import type { RunResult } from '../../core/run/result';
import type { RunSpec } from '../../core/run/spec';
import type { StoredStatus } from '../../core/run/stored-status';
import { counted } from '../../core/text';
import type { Decision, Evidence, Outcome } from './decision';
import { describeRequest } from './entries';
import type { Job, Training } from './jobs';
import { policyName } from './policy';

declare module '../../core/run/result' {
  interface RunResult {
    job?: Job;
    /** The name of the challenger, or else of the policy that was used. */
    policy?: string;
    training?: Omit<Training, 'policy'>;
    decision?: Pick<Decision, 'scenario' | keyof Outcome>;
    evidence?: Pick<Evidence, 'command' | 'passed'>;
    /** The benchmark's, the decision's or the command's. */
    receipt?: string;
  }
}

export const decideSummary: Summary = {
  result: familyResultOf,

  warnings: ({ settings }, { stopReason, decision }, { untested }) => [
    stopReason === 'budget' &&
      settings.decision?.job === 'train' &&
      !decision?.training &&
      "The budget ended while another run held the family's lease. The experience is kept: train again.",
    untested &&
      'The budget ended before every hidden scenario was scored, so there is no verdict. Raise it, and challenge again.',
  ],

  headline: ({ job, status }) => (job === 'decide' || job === 'evidence' ? status : undefined),
  rows: familyRows,
  counters: () => [],
  whyStopped: ({ stopReason }, usual) => stopReason !== 'target' && usual,

  nextStep({ job, status, verdict, receipt, library, test }) {
    if (verdict === 'confirmed' && receipt !== undefined)
      return `ratchet promote --library ${library} --receipt ${receipt} --by NAME (not the trainer)`;
    return (
      job === 'train' && status === 'completed' && !test && verdict !== 'unchanged' && 'ratchet challenge'
    );
  },

  describeEntry: describeRequest,
};

function familyRows({ policy, training, decision, evidence, receipt }: RunResult): (string[] | undefined)[] {
  const refused = Object.entries(training?.refused ?? {}).map(([why, count]) => `${count} ${why}`);
  return [
    policy === undefined ? undefined : ['Policy', policy.slice(0, 19)],
    training && [
      'Trained',
      `on ${counted(training.experience, 'experience receipt')}${refused.length > 0 ? ` (left out: ${refused.join(', ')})` : ''}`,
    ],
    decision && [
      'Decision',
      `${decision.status} ${decision.path.join(' → ')}, reward ${signed(decision.reward, 5)}`,
    ],
    evidence && ['Evidence', `${evidence.command} ${evidence.passed ? 'passed' : 'failed'}`],
    receipt === undefined ? undefined : ['Receipt', receipt],
  ];
}

async function familyResultOf(
  blobs: BlobReader,
  spec: RunSpec,
  stored: StoredStatus,
): Promise<Partial<RunResult>> {
  if (spec.settings.evaluation) return {};
  const [{ job }, { training, answer, receipt } = {}] = [
    required(spec.settings.decision, 'job'),
    stored.decision,
  ];
  const blob = stored.head[POLICY_ARTIFACT]?.blob;
  const result = {
    job,
    policy: blob && policyName(blob),
    training: training && { experience: training.experience, refused: training.refused, fit: training.fit },
    receipt,
  };
  if (answer === undefined) return result;
  const given = await blobs.value<Decision | Evidence>(answer);
  if ('command' in given)
    return { ...result, evidence: { command: given.command, passed: given.passed }, receipt: given.receipt };
  const { scenario, path, status, reward, feasible, hardFailure } = given;
  return {
    ...result,
    decision: { scenario, path, status, reward, feasible, hardFailure },
    receipt: given.receipt,
  };
}
