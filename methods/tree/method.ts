import { ASSUMED_TOKENS } from '../../core/budget/cost-model';
import { required } from '../../core/errors';
import type { Method } from '../../core/method/method';
import { treeConfig } from './config';
import './records';
import { growTree, rerun, type Growing, type Rerunning } from './search';
import { treeSteering } from './steering';
import { treeSummary } from './summary';
import { callsForReruns, callsPerRun } from './tree';

/** A rough length for all of a prompt but the program. */
const PROMPT_TOKENS = 2000;

export const tree = {
  async search(search, { state }) {
    const given = required(state, 'tree');
    await ('finalists' in given ? rerun(search, given) : growTree(search, given));
    return false;
  },
  commitsEdits: false,
  config: treeConfig,
  steering: treeSteering,
  summary: treeSummary,
  roles: {
    callees({ tree: spec }) {
      const { program, evaluator, reviewer, reporter } = spec ?? {};
      return Object.entries({ program, evaluator, reviewer, reporter });
    },
    estimate(run, { artifact }) {
      const settings = required(run.tree, 'tree settings');
      const callsPerNode = 1 + callsPerRun(settings);
      const shape = { share: 1 / callsPerNode, input: PROMPT_TOKENS + 2 * artifact };
      return {
        calls: settings.nodes && settings.nodes * callsPerNode + callsForReruns(settings),
        shapes: {
          proposer: { ...shape, output: ASSUMED_TOKENS.proposal + 2 * artifact },
          reviewer: { ...shape, output: 3 * ASSUMED_TOKENS.answer },
        },
      };
    },
  },
} satisfies Method<Growing | Rerunning>;
