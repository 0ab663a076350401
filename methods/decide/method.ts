import { ASSUMED_TOKENS } from '../../core/budget/cost-model';
import { required } from '../../core/errors';
import type { Method } from '../../core/method/method';
import type { Callee } from '../../core/run/spec';
import { decideConfig } from './config';
import './records';
import { PHASES } from './scenario';
import { carryOutWork, type Work } from './search';
import { decideSteering } from './steering';
import { decideSummary } from './summary';

export const decide = {
  async search(search, { state }) {
    await carryOutWork(search, required(state, 'job'));
    return false;
  },
  commitsEdits: false,
  config: decideConfig,
  steering: decideSteering,
  summary: decideSummary,
  roles: {
    callees: ({ decision }) => [
      ['assessor', decision?.assessor],
      ...Object.values(decision?.actors ?? {}).map((actor): Callee => ['actor', actor]),
      ...Object.values(decision?.commands ?? {}).map((command): Callee => ['evidence command', command]),
    ],
    estimate({ decision }, { task }) {
      const speakers = (decision?.callsPerScenario ?? 0) / PHASES.length;
      const speaker = {
        share: 1 / (speakers || 1),
        input: ASSUMED_TOKENS.instruction + task,
        output: ASSUMED_TOKENS.proposal,
      };
      return { shapes: { actor: speaker, assessor: speaker } };
    },
  },
} satisfies Method<Work>;
