// Tools that a model may call and that nothing runs: the call is the answer.
import { z } from 'zod';
import { filterValues, mapValues } from '../collections';
import { checked } from '../config/explain';
import { InputError } from '../errors';
import { isRecord, parseJson, type Json } from '../json';

export interface FunctionTool {
  type: 'function';
  function: { name: string; description: string; parameters: Record<string, Json> };
}

const jsonSchema = z.record(z.string(), z.json()).nullish();
const toolSchema = z.object({
  name: z.string().regex(/^[\w-]{1,64}$/, 'must be up to 64 letters, digits, "_" and "-", as providers ask'),
  description: z.string().nullish(),
  parameters: jsonSchema,
  input_schema: jsonSchema,
});

/** From the shapes of OpenAI's two APIs and of Anthropic's, as a list or as its JSON text. */
export function readTools(given: Json | undefined): FunctionTool[] {
  const list = typeof given === 'string' && given.trim() !== '' ? (parseJson(given) ?? given) : given || [];
  if (!Array.isArray(list)) throw new InputError('the tools must be a list');
  const tools = list.map((item, index): FunctionTool => {
    const { type = null, function: inner } = isRecord(item) ? item : {};
    if (typeof type === 'string' && !['function', 'custom'].includes(type))
      throw new InputError(`tool ${index + 1} is of type "${type}", and only functions are supported`);
    const tool = checked(toolSchema, inner ?? item, `tool ${index + 1}: `);
    const parameters = withoutNulls(tool.parameters ?? tool.input_schema ?? {});
    if ((parameters.type ?? 'object') !== 'object')
      throw new InputError(`the parameters of ${tool.name} must be a JSON Schema of type "object"`);
    return {
      type: 'function',
      function: {
        name: tool.name,
        description: tool.description ?? '',
        parameters: { type: 'object', properties: {}, ...parameters },
      },
    };
  });
  const twice = namesOf(tools).find((name, index, names) => names.indexOf(name) !== index);
  if (twice !== undefined) throw new InputError(`two tools are named ${twice}`);
  return tools;
}

/** Parquet gives each tool the properties of all the others, as nulls, and no provider takes those. */
function withoutNulls(schema: Record<string, Json>): Record<string, Json> {
  const kept = filterValues(schema, (value, key) => value !== null || key === 'const');
  return mapValues(kept, (value) => (isRecord(value) ? withoutNulls(value) : value));
}

export function namesOf(tools: readonly FunctionTool[]): string[] {
  return tools.map((tool) => tool.function.name);
}

/** With the descriptions that are artifacts, as a candidate has them. */
export function describedBy(
  tools: readonly FunctionTool[],
  artifacts: Record<string, { tool?: string }>,
  contents: Record<string, string>,
): FunctionTool[] {
  const described = new Map(Object.entries(artifacts).map(([id, { tool }]) => [tool, contents[id]]));
  return tools.map(({ type, function: tool }) => ({
    type,
    function: { ...tool, description: described.get(tool.name) ?? tool.description },
  }));
}
