import { own } from '../../core/collections';
import { required } from '../../core/errors';
import type { Method } from '../../core/method/method';
import { populationConfig } from './config';
import { baseModelIn } from './expression';
import './records';
import { breedGenerations, type Breeding } from './search';
import { populationSteering } from './steering';
import { populationSummary } from './summary';

export const population = {
  async search(search, { state }) {
    await breedGenerations(search, required(state, 'population'));
    return false;
  },
  commitsEdits: false,
  config: populationConfig,
  steering: populationSteering,
  summary: populationSummary,
  roles: {
    callees: (roles) => Object.values(roles.population?.models ?? {}).map((model) => ['agent', model]),
    // A genome's prompt names its base model.
    agentFor: ({ population: spec }, contents) =>
      spec && own(spec.models, baseModelIn(contents[spec.artifact] ?? '') ?? ''),
  },
} satisfies Method<Breeding>;
