import { z } from 'zod';
import { BUILT_IN_SCORERS } from '../scorers/built-in';
import { choice, section, text } from './building-blocks';
import {
  commandHookSchema,
  functionHookSchema,
  httpHookSchema,
  modelSchema,
  moduleHookSchema,
} from './hooks';

export const HOOKS = '{http: URL}, {command: [...]} or {module: ./file.js#export}';
/** Each held measure takes a regression of its own, and a place in every checkpoint. */
export const MOST_HELD = 12;

const NAMES = [...BUILT_IN_SCORERS, 'judge', 'assertions', 'reported'] as const;
const measureName = text.max(200);
const grader = modelSchema.extend({ model: text.optional() });
const rubric = z.union([text, z.array(text).min(1)]);

const shapes = [
  section({ number: section({ tolerance: z.number().min(0) }) }),
  section({ judge: grader.extend({ rubric: rubric.optional() }) }),
  section({ assertions: grader }),
  httpHookSchema,
  moduleHookSchema,
  commandHookSchema,
  functionHookSchema,
] as const;
const error = `must be ${NAMES.join(', ')}, {judge: {...}}, ${HOOKS}`;

export const oneScorerSchema = z.union([choice(NAMES), ...shapes], { error });

const listedSchema = z.union(
  [
    choice(NAMES),
    section({ name: measureName, use: oneScorerSchema }),
    section({ rubric: text, name: measureName.optional() }),
    ...shapes,
  ],
  { error: `must be a scorer, {name, use: SCORER} or {rubric: TEXT}` },
);

export const scorerSchema = z.union(
  [
    choice(NAMES),
    ...shapes,
    z
      .array(listedSchema)
      .min(1, 'must list a scorer')
      .max(MOST_HELD + 1, `must list at most ${MOST_HELD + 1} scorers`),
  ],
  { error: `${error}, or a list` },
);

export const objectivesSchema = section({
  maximize: measureName.optional(),
  hold: z
    .union(
      [
        z.array(measureName).transform((names) => Object.fromEntries(names.map((name) => [name, 0]))),
        z.record(measureName, z.number().min(0, 'must be 0 or more')),
      ],
      'must be a list of measures, or give each one a tolerance',
    )
    .refine((held) => Object.keys(held).length <= MOST_HELD, `must name at most ${MOST_HELD} measures`)
    .optional(),
  mustPass: z.union([text, z.array(z.record(z.string(), z.json())).min(1)]).optional(),
});

export type OneScorerConfig = z.output<typeof oneScorerSchema>;
export type ScorerConfig = z.output<typeof scorerSchema>;

interface Named {
  name: string;
  scorer: OneScorerConfig;
}

/** Each scorer under the name that it is reported by. Every line of a rubric is a scorer of its own. */
export function namedScorers(given: ScorerConfig): Named[] {
  return (Array.isArray(given) ? given : [given]).flatMap((item, index): Named[] => {
    const isObject = typeof item === 'object';
    if (isObject && 'rubric' in item)
      return [{ name: item.name ?? item.rubric, scorer: { judge: { rubric: item.rubric } } }];
    const [name, scorer] = isObject && 'use' in item ? [item.name, item.use] : [undefined, item];
    if (typeof scorer === 'string') return [{ name: name ?? scorer, scorer }];
    if ('judge' in scorer && Array.isArray(scorer.judge.rubric))
      return scorer.judge.rubric.map((line) => ({
        name: name === undefined ? line : `${name}: ${line}`,
        scorer: { judge: { ...scorer.judge, rubric: line } },
      }));
    const kind = ['number', 'judge', 'assertions'].find((key) => key in scorer);
    return [{ name: name ?? kind ?? `scorer-${index + 1}`, scorer }];
  });
}
