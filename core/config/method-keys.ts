import { isRecord } from '../json';
import type { Problem } from './explain';
import type { Config } from './schema';

const TREE_KEYS = ['evaluator', 'direction', 'tree'];
const DESCENT_KEYS = ['agent', 'scorer', 'oracle', 'parallel', 'search', 'policies'];

const DEFAULT_NODES = 20;

/** A node is far dearer than a rollout, so a tree that is given no limit at all doesn't get the usual budget. */
export function withMethodDefaults(config: Config, written: unknown): Config {
  const hasLimit = isRecord(written) && (written.budget ?? written.stop ?? config.tree.nodes) !== undefined;
  return config.method !== 'tree' || hasLimit
    ? config
    : { ...config, tree: { ...config.tree, nodes: DEFAULT_NODES } };
}

/** What a config lacks for its method, or has that the method would ignore. `written` is the config without defaults. */
export function methodProblems(config: Config, written: unknown): Problem[] {
  const given = (value: unknown): string[] =>
    isRecord(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
  const at = (field: string, message: string): Problem => ({ path: field.split('.'), message });
  const keys = given(written);
  if (config.method === 'descent') {
    const { target = 1 } = config.stop;
    return [
      ...keys.filter((key) => TREE_KEYS.includes(key)).map((key) => at(key, 'needs "method: tree"')),
      ...['data', 'agent'].filter((key) => !keys.includes(key)).map((key) => at(key, 'is missing')),
      ...(target < 0 || target > 1 ? [at('stop.target', 'must be between 0 and 1')] : []),
    ];
  }
  const unused = [
    ...keys.filter((key) => DESCENT_KEYS.includes(key)),
    ...(config.mode === 'rounds' ? ['mode'] : []),
    ...(keys.includes('confirm') && config.confirm ? ['confirm'] : []),
    ...given(isRecord(written) && written.data)
      .filter((key) => key !== 'path')
      .map((key) => `data.${key}`),
  ];
  return [
    ...unused.map((field) => at(field, 'has no meaning with "method: tree"')),
    ...(config.goal === undefined ? [at('goal', 'is missing: say what the program is to do')] : []),
  ];
}
