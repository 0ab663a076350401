import { isRecord } from '../json';
import type { ConfigRules, FieldRefusal, Method, SharedKey } from '../method/method';
import type { Problem } from './explain';
import type { Config } from './schema';
import { namedScorers } from './scorers';

const USUAL_KEYS: SharedKey[] = ['agent', 'scorer', 'artifacts', 'proposer', 'goal', 'stop'];
export const SHARED_KEYS: SharedKey[] = [
  ...USUAL_KEYS,
  'objectives',
  'match',
  'oracle',
  'parallel',
  'search',
  'policies',
  'mode',
];

export function keysReadBy(rules: ConfigRules | undefined): SharedKey[] {
  return rules?.reads ?? USUAL_KEYS;
}

/** The dotted names of all that the user wrote. */
export function fieldsOf(written: unknown): string[] {
  return Object.entries(isRecord(written) ? written : {}).flatMap(([key, value]) =>
    value === undefined ? [] : [key, ...fieldsOf(value).map((inner) => `${key}.${inner}`)],
  );
}

export function meaningless({ method }: Config): string {
  return `has no meaning with "method: ${method}"`;
}

export function dataKeysBut(fields: string[], ...read: string[]): string[] {
  return fields.filter((field) => /^data\.\w+$/.test(field) && !read.includes(field.slice('data.'.length)));
}

/** What a config lacks for its method, or has that the method would ignore. The first method is the default. */
export function methodProblems(config: Config, fields: string[], methods: Record<string, Method>): Problem[] {
  const rules = methods[config.method]?.config;
  const isDefault = config.method === Object.keys(methods)[0];
  const foreign = Object.entries(methods).map(([name, other]): FieldRefusal => [
    Object.keys(other.config?.shape ?? {}),
    name !== config.method,
    isDefault ? `needs "method: ${name}"` : meaningless(config),
  ]);
  const unread = SHARED_KEYS.filter(
    (key) => !keysReadBy(rules).includes(key) && (key !== 'mode' || config.mode === 'rounds'),
  );
  const { target = 1 } = config.stop;
  const isOffScale = methods[config.method]?.commitsEdits !== false && (target < 0 || target > 1);
  const scorers = namedScorers(config.scorer);
  const isSeveral = scorers.length > 1 || scorers[0]?.scorer === 'macro-f1';
  const problemsOf = (refusals: FieldRefusal[]): Problem[] =>
    refusals.flatMap(([refused, applies, message]) =>
      refused
        .filter((field) => applies && fields.includes(field))
        .map((field) => ({ path: field.split('.'), message })),
    );
  return [
    ...problemsOf([[unread, true, meaningless(config)], ...foreign]),
    ...(rules?.needs?.(config) ?? ['data', 'artifacts', 'agent'])
      .filter((key) => !fields.includes(key))
      .map((key) => ({ path: key.split('.'), message: 'is missing' })),
    ...problemsOf([
      [
        ['scorer'],
        isSeveral && unread.includes('objectives'),
        `a list, a rubric's lines and macro-f1 have no meaning with "method: ${config.method}"`,
      ],
      [['objectives.mustPass'], config.parallel === 'cluster', `can't be used with "parallel: cluster"`],
      [['match'], !config.confirm, 'needs the sealed test, which "confirm: false" leaves out'],
      [['match'], scorers[0]?.scorer === 'macro-f1', 'compares mean scores, and macro-f1 is none. Use exact'],
      [['stop.target'], isOffScale, 'must be between 0 and 1'],
      [
        ['scorer', 'objectives.mustPass', ...dataKeysBut(fields, 'benchmark', 'split', 'cluster')],
        config.data.benchmark !== undefined,
        "can't be used with data.benchmark, which has its own tasks and scores them",
      ],
    ]),
    ...problemsOf(rules?.refusals?.(config, fields) ?? []),
  ];
}
