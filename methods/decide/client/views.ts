import { ofRun } from '../../../client/views/define';
import type { PageRules } from '../../../client/views/overview';
import type { RunSource } from '../../../client/views/sources';
import { POLICY_ARTIFACT } from '../../../core/ledger/library';
import type { Decision, Evidence } from '../decision';
import { parsePolicy, type Policy } from '../policy';

declare module '../../../client/views/overview' {
  interface RunOverview {
    overlay?: Policy;
  }
}

export const decideViews = { answer: ofRun({}, readAnswer) };

export const decidePages: PageRules = {
  overview: (_, { artifacts: { [POLICY_ARTIFACT]: policy } }) => ({
    overlay: policy && parsePolicy(policy.rendered),
  }),
  inReport: () => Promise.resolve([{ view: 'answer' }]),
};

/** Null until the run has its answer. */
function readAnswer({ archive, stored }: RunSource): Promise<Decision | Evidence | null> {
  const answer = stored.decision?.answer;
  return answer === undefined ? Promise.resolve(null) : archive.value(answer);
}
