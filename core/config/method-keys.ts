import { POLICY_ARTIFACT, policyText, UNTRAINED } from '../decisions/policy';
import { isRecord } from '../json';
import type { Problem } from './explain';
import { configSchema, type Config } from './schema';

type Method = Config['method'];

/** The keys that only some methods read. */
const METHODS_OF: Record<string, Method[]> = {
  agent: ['descent', 'population'],
  scorer: ['descent', 'population'],
  oracle: ['descent'],
  parallel: ['descent'],
  search: ['descent'],
  policies: ['descent'],
  evaluator: ['tree'],
  direction: ['tree'],
  tree: ['tree'],
  population: ['population'],
  debate: ['population'],
  question: ['population'],
  decide: ['decide'],
  ...Object.fromEntries(
    ['artifacts', 'proposer', 'goal', 'stop'].map((key) => [key, ['descent', 'tree', 'population']]),
  ),
};

const DEFAULT_NODES = 20;
const DEFAULT_TEMPLATE = 'Do what the message asks. Reply with the answer alone.';

function given(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
}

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

/** What a config lacks for its method, or has that the method would ignore. */
export function methodProblems(config: Config, written: unknown): Problem[] {
  const { method, stop, population, question } = config;
  const keys = given(written);
  const within = (key: string): string[] =>
    given(isRecord(written) && written[key]).map((inner) => `${key}.${inner}`);
  const needed = {
    descent: ['data', 'artifacts', 'agent'],
    tree: ['goal', 'artifacts'],
    population: ['agent', ...(question ? [] : ['data'])],
    decide: [],
  }[method];
  const isUnscored = method === 'population' && (population.wins === 'votes' || question !== undefined);
  const refusals: [fields: string[], applies: boolean, message: string][] = [
    ...keys.map((key): [string[], boolean, string] => [
      [key],
      METHODS_OF[key]?.includes(method) === false,
      method === 'descent'
        ? `needs "method: ${METHODS_OF[key]?.[0] ?? ''}"`
        : `has no meaning with "method: ${method}"`,
    ]),
    [needed.filter((key) => !keys.includes(key)), true, 'is missing'],
    [
      ['stop.target'],
      method === 'descent' && Math.abs((stop.target ?? 1) - 0.5) > 0.5,
      'must be between 0 and 1',
    ],
    [
      ['stop.target'],
      method === 'population' && stop.target !== undefined,
      'has no meaning with "method: population"',
    ],
    [['mode'], method !== 'descent' && config.mode === 'rounds', `has no meaning with "method: ${method}"`],
    [
      within('data').filter((field) => field !== 'data.path'),
      method === 'tree',
      'has no meaning with "method: tree"',
    ],
    [
      within('data').filter((field) => !/^data\.(path|train|test|split)$/.test(field)),
      method === 'decide',
      'has no meaning with "method: decide"',
    ],
    [
      ['data.split.validation'],
      method === 'decide' && (config.data.split?.validation ?? 0) > 0,
      'a family has only training scenarios and hidden ones',
    ],
    [
      ['decide.assessor'],
      Object.keys(config.decide.actors).length > 0 && config.decide.assessor === undefined,
      "is missing. An actor can't measure its own moves.",
    ],
    [
      keys.filter((key) => key === 'scorer' || (key === 'confirm' && config.confirm)),
      isUnscored,
      'has no meaning where votes decide',
    ],
    [
      ['confirm'],
      method === 'tree' && keys.includes('confirm') && config.confirm,
      'has no meaning with "method: tree"',
    ],
    [
      ['population.compare'],
      population.compare !== undefined && (isUnscored || !config.confirm),
      'is a sealed test, and so needs a scorer and "confirm: true"',
    ],
    [
      within('population').filter((field) => field.endsWith('.crossoverPoints')),
      population.crossover !== 'multi-point',
      'needs "crossover: multi-point"',
    ],
    [
      within('population').filter((field) => field.endsWith('.tournamentSize')),
      population.selection !== 'tournament',
      'needs "selection: tournament"',
    ],
  ];
  return refusals.flatMap(([fields, applies, message]) =>
    applies ? fields.map((field) => ({ path: field.split('.'), message })) : [],
  );
}
