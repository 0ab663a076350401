import { ofRun } from '../../../client/views/define';
import type { PageRules } from '../../../client/views/overview';
import { POLICY_ARTIFACT } from '../../../core/ledger/library';
import type { Decision, Evidence } from '../decision';
import { parsePolicy, type Policy } from '../policy';

declare module '../../../client/views/overview' {
  interface RunOverview {
    overlay?: Policy;
  }
}

export const decideViews = {
  /** Null until the run has its answer. */
  answer: ofRun({}, async ({ archive, stored: { decision } }) =>
    decision?.answer === undefined ? null : archive.value<Decision | Evidence>(decision.answer),
  ),
};

export const decidePages: PageRules = {
  overview: (_, { artifacts: { [POLICY_ARTIFACT]: policy } }) => ({
    overlay: policy && parsePolicy(policy.rendered),
  }),
  inReport: () => Promise.resolve([{ view: 'answer' }]),
};
