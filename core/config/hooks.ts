import { z } from 'zod';
import { isRecord } from '../json';
import { choice, count, httpUrl, positive, seconds, section, text } from './building-blocks';
import { argv } from './sandbox';

const dollars = z.number().min(0);
const price = section({
  input: dollars,
  output: dollars,
  cacheRead: dollars.optional(),
  cacheWrite: dollars.optional(),
});

/** Fields of a request that bound its cost, or that Ratchet needs in order to read the reply. */
const RESERVED_FIELDS =
  /^(?:model|stream|n|candidateCount|inferenceConfig|max_(?:completion_|output_)?tokens|maxOutputTokens)$/;

const extraBody = z.record(z.string(), z.json()).superRefine((fields, context) => {
  const nested = isRecord(fields.generationConfig) ? fields.generationConfig : {};
  for (const field of Object.keys({ ...fields, ...nested }).filter((name) => RESERVED_FIELDS.test(name)))
    context.addIssue(`can't set "${field}", which Ratchet sets itself. The longest reply is maxTokens.`);
});

const modelFields = {
  baseUrl: httpUrl.optional(),
  apiKeyEnv: z
    .string()
    .regex(/^[A-Z][A-Z0-9_]*$/, 'must be the name of an environment variable, not the key itself')
    .optional(),
  temperature: z.number().min(0).max(2).optional(),
  maxTokens: count.optional(),
  reasoningEffort: choice(['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max']).optional(),
  api: choice(['chat', 'responses']).optional(),
  extraBody: extraBody.optional(),
  responseFormat: z
    .union([
      choice(['text', 'json']),
      section({ type: choice(['text', 'json', 'json_object']) }),
      section({ schema: z.record(z.string(), z.json()) }),
    ])
    .optional(),
  price: price.optional(),
  timeoutSeconds: seconds.optional(),
};

export const modelSchema = section({ model: text, ...modelFields });

const TOOLS = ['shell', 'read', 'write', 'search'] as const;

export const agentModelSchema = modelSchema.extend({
  tools: z
    .union(
      [
        z.boolean(),
        z.array(choice(TOOLS)),
        z.array(z.record(z.string(), z.json())),
        z.string().regex(/\.\w+$/),
      ],
      `must be true, a list of ${TOOLS.join(', ')}, a list of functions, or a file that has one`,
    )
    .transform((tools) =>
      tools === true ? [...TOOLS] : tools === false || tools.length === 0 ? undefined : tools,
    )
    .optional(),
});

const hookFields = {
  version: z.union([text, z.number()]).optional(),
  timeoutSeconds: seconds.optional(),
  maxUsage: section({ tokens: count.optional(), usd: positive.optional() }).optional(),
};

export const httpHookSchema = section({
  http: httpUrl,
  headers: z.record(z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'is no header name'), z.string()).optional(),
  ...hookFields,
});

export const moduleHookSchema = section({ module: text, files: z.array(text).default([]), ...hookFields });

/** A program gives the function itself, and its name takes its place. */
export const functionHookSchema = section({ function: text, ...hookFields });

export const commandHookSchema = section({
  command: argv,
  io: choice(['json', 'text', 'junit']).default('json'),
  files: z.array(text).default([]),
  price: price.optional(),
  ...hookFields,
});

export const presetSchema = section({
  preset: choice(['claude-code', 'codex']),
  model: text.optional(),
  price: price.optional(),
  version: hookFields.version,
  timeoutSeconds: seconds.optional(),
});

const bridgedFields = {
  files: z.array(text).default([]),
  version: hookFields.version,
  timeoutSeconds: seconds.optional(),
};
const split = choice(['train', 'validation', 'test']);

export const evolvableSchema = section({ evolvable: text, ...bridgedFields });

export const benchmarkSchema = section({
  adapter: text,
  ...bridgedFields,
  splits: z.partialRecord(split, text.nullable()).optional(),
  limit: count.optional(),
  tasks: z.partialRecord(split, z.array(z.unknown())).optional(),
  privateMetadata: z.array(z.string()).optional(),
}).refine(({ splits, tasks }) => !splits || !tasks, 'takes splits or tasks, not both');

export const hookSchemas = [httpHookSchema, moduleHookSchema, commandHookSchema, functionHookSchema] as const;

export type ModelConfig = z.output<typeof modelSchema>;
export type ToolName = (typeof TOOLS)[number];
export type PresetConfig = z.output<typeof presetSchema>;
export type HttpHook = z.output<typeof httpHookSchema>;
export type ModuleHook = z.output<typeof moduleHookSchema>;
export type CommandHook = z.output<typeof commandHookSchema>;
export type BenchmarkConfig = z.output<typeof benchmarkSchema>;
export type FunctionHook = z.output<typeof functionHookSchema>;
export type HookConfig = HttpHook | ModuleHook | CommandHook | FunctionHook;
