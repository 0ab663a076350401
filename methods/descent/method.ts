import { SHARED_KEYS } from '../../core/config/method-keys';
import type { Method } from '../../core/method/method';
import { newExperiment, type Experiment } from './experiment';
import { sift, weighParts } from './measure';
import { descend } from './search';

declare module '../../core/method/extensions' {
  interface MethodNames {
    descent: true;
  }
}

export const descent = {
  search: (search, { state, ...options }) =>
    descend(search, state ?? newExperiment(search.guidance.head), options),
  sift,
  explain: weighParts,
  config: {
    reads: SHARED_KEYS,
    refusals: ({ proposer, search }) => [
      [
        ['search.allowExamples'],
        proposer === 'examples' && !search.allowExamples,
        'must be true with "proposer: examples", which does nothing but quote tasks',
      ],
    ],
  },
} satisfies Method<Experiment>;
