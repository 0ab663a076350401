import { POLICY_ARTIFACT, policyText, UNTRAINED } from '../decisions/policy';
import { given } from './method-keys';
import { configSchema, type Config } from './schema';

const DEFAULT_NODES = 20;
const DEFAULT_TEMPLATE = 'Do what the message asks. Reply with the answer alone.';

/** `written` is the config without defaults. */
export function withMethodDefaults(config: Config, written: unknown): Config {
  const keys = given(written);
  // A node is far dearer than a rollout, so a tree that is given no limit at all doesn't get the usual budget.
  if (config.method === 'tree' && !keys.includes('budget') && !keys.includes('stop'))
    return { ...config, tree: { nodes: DEFAULT_NODES, ...config.tree } };
  if (config.method === 'decide') {
    const artifacts = { [POLICY_ARTIFACT]: { initial: policyText(UNTRAINED) } };
    return { ...config, artifacts: configSchema.shape.artifacts.parse(artifacts) };
  }
  if (config.method !== 'population') return config;
  const hasDefaultSplit = config.data.split === undefined && config.data.train === undefined;
  return {
    ...config,
    artifacts: keys.includes('artifacts')
      ? config.artifacts
      : configSchema.shape.artifacts.parse({ champion: { initial: DEFAULT_TEMPLATE } }),
    // Debates are its only measure, so it has no use for validation rows.
    data: hasDefaultSplit
      ? { ...config.data, split: { train: 0.75, validation: 0, test: 0.25 } }
      : config.data,
    confirm: config.confirm && config.question === undefined && config.population.wins === 'scorer',
  };
}
