import { filterValues } from '../collections';
import { isRecord } from '../json';
import type { Problem } from './explain';
import { type Config } from './schema';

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
  artifacts: ['descent', 'tree', 'population'],
  proposer: ['descent', 'tree', 'population'],
  goal: ['descent', 'tree', 'population'],
  stop: ['descent', 'tree', 'population'],
};

/** What only breeding reads, and so not a run that holds one debate. */
const BREEDING_KEYS = ['proposer', 'goal', 'stop'];
const GENERATION_KEYS = [
  'generations',
  'debates',
  'promptMutationRate',
  'keep',
  'selection',
  'tournamentSize',
  'wins',
  'compare',
];

export function given(value: unknown): string[] {
  return isRecord(value) ? Object.keys(value).filter((key) => value[key] !== undefined) : [];
}

/** The dotted names of all that the user wrote. */
function fieldsOf(written: unknown): string[] {
  return given(written).flatMap((key) => [
    key,
    ...fieldsOf(isRecord(written) && written[key]).map((inner) => `${key}.${inner}`),
  ]);
}

/** Those of `fields` that the user wrote are refused, if the condition holds. */
type Refusal = [fields: string[], applies: boolean, message: string];

function meaningless(method: Method): string {
  return `has no meaning with "method: ${method}"`;
}

function dataKeysBut(fields: string[], ...read: string[]): string[] {
  return fields.filter((field) => /^data\.\w+$/.test(field) && !read.includes(field.slice('data.'.length)));
}

const REFUSALS: Record<Method, (config: Config, fields: string[]) => Refusal[]> = {
  descent: ({ stop: { target = 1 }, proposer, search }) => [
    [['stop.target'], target < 0 || target > 1, 'must be between 0 and 1'],
    [
      ['search.allowExamples'],
      proposer === 'examples' && !search.allowExamples,
      'must be true with "proposer: examples", which does nothing but quote tasks',
    ],
  ],

  tree: ({ confirm, data }, fields) => [
    [[...dataKeysBut(fields, 'path'), 'proposer.contextTokens'], true, meaningless('tree')],
    [['confirm'], confirm, meaningless('tree')],
    [['tree.preview'], data.path === undefined, 'needs data.path'],
  ],

  population({ population, question, confirm }) {
    const isUnscored = population.wins === 'votes' || question !== undefined;
    return [
      [['stop.target'], true, meaningless('population')],
      [['scorer', ...(confirm ? ['confirm'] : [])], isUnscored, 'has no meaning where votes decide'],
      [
        [...BREEDING_KEYS, ...GENERATION_KEYS.map((key) => `population.${key}`)],
        question !== undefined,
        'has no meaning with a question, which is debated once',
      ],
      [
        ['population.compare'],
        isUnscored || !confirm,
        'is a sealed test, and so needs a scorer and "confirm: true"',
      ],
      [
        ['population.crossoverPoints'],
        population.crossover !== 'multi-point',
        'needs "crossover: multi-point"',
      ],
      [['population.tournamentSize'], population.selection !== 'tournament', 'needs "selection: tournament"'],
    ];
  },

  decide: ({ data }, fields) => [
    [dataKeysBut(fields, 'path', 'train', 'test', 'split'), true, meaningless('decide')],
    [
      ['data.split.validation'],
      (data.split?.validation ?? 0) > 0,
      'a family has only training scenarios and hidden ones',
    ],
  ],
};

function missingFields({ method, question, decide }: Config, fields: string[]): Problem[] {
  const needed = {
    descent: ['data', 'artifacts', 'agent'],
    tree: ['goal', 'artifacts'],
    population: ['agent', ...(question ? [] : ['data'])],
    decide: [],
  }[method];
  const problems = needed
    .filter((key) => !fields.includes(key))
    .map((key) => ({ path: [key], message: 'is missing' }));
  if (Object.keys(decide.actors).length > 0 && decide.assessor === undefined)
    problems.push({
      path: ['decide', 'assessor'],
      message: "is missing. An actor can't measure its own moves.",
    });
  return problems;
}

/** What a config lacks for its method, or has that the method would ignore. */
export function methodProblems(config: Config, written: unknown): Problem[] {
  const { method, mode } = config;
  const fields = fieldsOf(written);
  const foreign = Object.entries(METHODS_OF).map(([key, methods]): Refusal => [
    [key],
    !methods.includes(method),
    method === 'descent' ? `needs "method: ${methods[0] ?? ''}"` : meaningless(method),
  ]);
  const problemsOf = (refusals: Refusal[]): Problem[] =>
    refusals.flatMap(([refused, applies, message]) =>
      refused
        .filter((field) => applies && fields.includes(field))
        .map((field) => ({ path: field.split('.'), message })),
    );
  return [
    ...problemsOf([...foreign, [['mode'], method !== 'descent' && mode === 'rounds', meaningless(method)]]),
    ...missingFields(config, fields),
    ...problemsOf(REFUSALS[method](config, fields)),
  ];
}

/** A population's config, as written, for one debate. Its data stays, as it may name the library, but is not read. */
export function forOneDebate(written: Record<string, unknown>, question: string): Record<string, unknown> {
  const without = (values: Record<string, unknown>, keys: string[]): Record<string, unknown> =>
    filterValues(values, (_, key) => !keys.includes(key));
  const { population } = written;
  return {
    ...without(written, [...BREEDING_KEYS, 'scorer', 'confirm']),
    population: isRecord(population) ? without(population, GENERATION_KEYS) : population,
    question,
  };
}
