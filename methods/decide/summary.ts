import { pick } from 'es-toolkit/object';
import { required } from '../../core/errors';
import { signed } from '../../core/ledger/describe';
import { POLICY_ARTIFACT } from '../../core/ledger/library';
import type { Summary } from '../../core/method/method';
import { counted } from '../../core/text';
import type { Decision, Evidence, Outcome } from './decision';
import { policyName } from './policy';
import type { Job, Training } from './records';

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
  async result(blobs, { settings }, stored) {
    if (settings.evaluation) return {};
    const { training, answer, receipt } = stored.decision ?? {};
    const blob = stored.head[POLICY_ARTIFACT]?.blob;
    const result = {
      job: required(settings.decision, 'job').job,
      policy: blob && policyName(blob),
      training: training && pick(training, ['experience', 'refused', 'fit']),
      receipt,
    };
    if (answer === undefined) return result;
    const given = await blobs.value<Decision | Evidence>(answer);
    const told =
      'command' in given
        ? { evidence: pick(given, ['command', 'passed']) }
        : { decision: pick(given, ['scenario', 'path', 'status', 'reward', 'feasible', 'hardFailure']) };
    return { ...result, ...told, receipt: given.receipt };
  },

  warnings: ({ settings }, { stopReason, decision }, { untested }) => [
    stopReason === 'budget' &&
      settings.decision?.job === 'train' &&
      !decision?.training &&
      "The budget ended while another run held the family's lease. The experience is kept: train again.",
    untested &&
      'The budget ended before every hidden scenario was scored, so there is no verdict. Raise it, and challenge again.',
  ],

  headline: ({ job, status }) => (job === 'decide' || job === 'evidence' ? status : undefined),
  rows({ policy, training, decision, evidence, receipt }) {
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
  },
  counters: () => [],
  whyStopped: ({ stopReason }, usual) => stopReason !== 'target' && usual,

  nextStep({ job, status, verdict, receipt, library, test }) {
    if (verdict === 'confirmed' && receipt !== undefined)
      return `ratchet promote --library ${library} --receipt ${receipt} --by NAME (not the trainer)`;
    return (
      job === 'train' && status === 'completed' && !test && verdict !== 'unchanged' && 'ratchet challenge'
    );
  },

  describeEntry(entry) {
    if (entry.kind === 'decision')
      return `Decide ${entry.scenario}: ${entry.status} ${entry.path.join(' → ')}, reward ${entry.reward} (by ${entry.by})`;
    return entry.kind === 'evidence'
      ? `Run ${[entry.command, ...entry.arguments].join(' ')}: ${entry.passed ? 'passed' : 'failed'} (by ${entry.by})`
      : undefined;
  },
};
