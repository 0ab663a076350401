import { z } from 'zod';
import { own } from '../../core/collections';
import { count, name, positive, seconds, section, suggestion, text } from '../../core/config/building-blocks';
import { agentModelSchema, hookSchemas, presetSchema } from '../../core/config/hooks';
import { dataKeysBut, meaningless } from '../../core/config/method-keys';
import { argv } from '../../core/config/sandbox';
import { sharedShape } from '../../core/config/schema';
import { POLICY_ARTIFACT } from '../../core/ledger/library';
import type { ConfigRules } from '../../core/method/method';
import { policyText, UNTRAINED } from './policy';
import { SIMULATIONS } from './puct';
import type { Check } from './scenario';

const MOST_EPISODES = 5000;
const DAY = 86_400;

export const simulationsSchema = count.max(SIMULATIONS.most, `must be at most ${SIMULATIONS.most}`);
export const episodesSchema = z.int().min(0).max(MOST_EPISODES, `must be at most ${MOST_EPISODES}`);

const speakerSchema = z.union([presetSchema, agentModelSchema, ...hookSchemas], {
  error: 'must be {model: NAME}, {preset: NAME}, {http: URL}, {command: [...]} or {module: ./file.js#export}',
});

function isPattern(source: string): boolean {
  try {
    return new RegExp(source, 'u') instanceof RegExp;
  } catch {
    return false;
  }
}

const evidenceCommandSchema = section({
  command: argv,
  files: z.array(text).default([]),
  workspace: text.optional(),
  arguments: text.refine(isPattern, 'is not a regular expression').optional(),
  timeoutSeconds: seconds.default(30),
});

const decideSchema = section({
  simulations: simulationsSchema.default(SIMULATIONS.usual),
  episodes: episodesSchema.optional(),
  trainingSimulations: simulationsSchema.default(SIMULATIONS.usual),
  attempts: count.max(20).default(3),
  leaseSeconds: seconds.default(600),
  actors: z
    .record(name, speakerSchema)
    .refine((actors) => Object.keys(actors).length <= 8, 'may be 8 at most')
    .default({}),
  assessor: speakerSchema.optional(),
  commands: z.record(name, evidenceCommandSchema).default({}),
  receiptSeconds: section({
    evidence: positive.default(300),
    benchmark: positive.default(DAY),
    experience: positive.default(90 * DAY),
  }).prefault({}),
})
  .refine(({ actors, assessor }) => Object.keys(actors).length === 0 || assessor !== undefined, {
    path: ['assessor'],
    error: "is missing. An actor can't measure its own moves.",
  })
  .prefault({});

export type DecideConfig = z.output<typeof decideSchema>;

declare module '../../core/config/schema' {
  interface Config {
    decide: DecideConfig;
  }
}

export const decideConfig = {
  shape: { decide: decideSchema },
  reads: [],
  extension: 'json',
  needsProof: true,
  hasOwnData: true,
  needs: () => [],
  refusals: (config, fields) => [
    [dataKeysBut(fields, 'path', 'train', 'test', 'split'), true, meaningless(config)],
    [
      ['data.split.validation'],
      (config.data.split?.validation ?? 0) > 0,
      'a family has only training scenarios and hidden ones',
    ],
  ],
  withDefaults: (config) => ({
    ...config,
    artifacts: sharedShape.artifacts.parse({ [POLICY_ARTIFACT]: { initial: policyText(UNTRAINED) } }),
  }),
} satisfies ConfigRules;

/** Why the allow-list refuses a check; undefined if it allows it. */
export function refusalOf(
  commands: Record<string, { arguments?: string }>,
  { command, arguments: given }: Check,
): string | undefined {
  const allowed = own(commands, command);
  if (allowed === undefined)
    return `"${command}" is not in decide.commands.${suggestion(command, Object.keys(commands))}`;
  const pattern = allowed.arguments === undefined ? undefined : new RegExp(`^(?:${allowed.arguments})$`, 'u');
  const stray = given.find((word) => !pattern?.test(word));
  return stray === undefined
    ? undefined
    : `decide.commands.${command}.arguments does not allow the argument ${JSON.stringify(stray)}`;
}
