// A promptfoo config: its first prompt is the artifact, its first provider the agent, and its tests the data.
import { basename, dirname, extname, resolve } from 'node:path';
import { cartesianProduct } from 'es-toolkit/array';
import { attempt } from 'es-toolkit/util';
import { parse } from 'yaml';
import { z } from 'zod';
import { mapValuesAsync, own } from '../../core/collections';
import { checked } from '../../core/config/explain';
import { InputError, messageOf } from '../../core/errors';
import { asText, isRecord, parseJson, type Json } from '../../core/json';
import { messagesIn, readMessages, textOf } from '../../core/tasks/conversation';
import {
  filled,
  requirePlainTemplate,
  tableOfTests,
  testSchema,
  testsIn,
  type Test,
} from './promptfoo-tests';
import { MOST_FILE_BYTES, MOST_ROWS, tooManyRows, type Table } from './table';
import { readTextFile } from './text-file';

const FILE = 'file://';
const YAML = /\.ya?ml$/i;
/** These would change what is sent or scored. The other keys are about promptfoo's own reports. */
const UNSUPPORTED = ['scenarios', 'extensions', 'nunjucksFilters', 'redteam', 'derivedMetrics'];
const PROVIDERS: Record<string, string> = { google: 'gemini', azureopenai: 'azure' };
const SETTINGS: Record<string, string> = {
  temperature: 'temperature',
  max_tokens: 'maxTokens',
  max_completion_tokens: 'maxTokens',
  reasoning_effort: 'reasoningEffort',
  apiBaseUrl: 'baseUrl',
  apiKeyEnvar: 'apiKeyEnv',
  tools: 'tools',
  response_format: 'responseFormat',
};
const PASSED_ON = ['top_p', 'seed', 'stop', 'frequency_penalty', 'presence_penalty', 'tool_choice'];

const oneOrMore = <T extends z.ZodType>(item: T) =>
  z.preprocess((value) => (Array.isArray(value) ? value : [value]) as unknown, z.array(item)).default([]);
const providerSchema = z.union([
  z.string().transform((id) => ({ id, config: {} })),
  z.object({ id: z.string(), config: z.record(z.string(), z.json()).default({}) }),
]);
const configSchema = z.looseObject({
  prompts: oneOrMore(
    z.union([z.string(), z.object({ raw: z.string().optional(), id: z.string().optional() })]),
  ),
  providers: oneOrMore(providerSchema),
  tests: oneOrMore(z.union([z.string(), testSchema])),
  defaultTest: testSchema.prefault({}),
});

type PromptfooConfig = z.output<typeof configSchema>;

export function isPromptfooConfig(value: unknown): boolean {
  return (
    isRecord(value) &&
    'tests' in value &&
    !('artifacts' in value) &&
    ('prompts' in value || 'providers' in value)
  );
}

export function parseYamlData(text: string, source: string): unknown {
  const [error, value] = attempt((): unknown =>
    parse(text.replace(/\r\n?/g, '\n'), { merge: true, logLevel: 'error' }),
  );
  if (error) throw new InputError(`${source} is not valid YAML: ${messageOf(error).split('\n')[0] ?? ''}`);
  if (value === null) throw new InputError(`${source} is empty`);
  return value;
}

function check(value: unknown, file: string): PromptfooConfig {
  const config = checked(configSchema, value, `${file}: `);
  const key = UNSUPPORTED.find((each) => each in config);
  if (key !== undefined) throw new InputError(`${file}: "${key}" is not supported`);
  return config;
}

async function textAt(reference: string, file: string): Promise<{ path: string; text: string }> {
  const path = resolve(dirname(file), reference.replace(FILE, ''));
  if (/\.([cm]?js|ts|py)(:\w+)?$|\*/.test(path))
    throw new InputError(`${file}: ${reference} is a program or a pattern, which is not supported`);
  return { path, text: (await readTextFile(path, MOST_FILE_BYTES)).text };
}

/** A prompt that is a list of messages has its system message as the artifact, and the others as each row's turns. */
async function promptOf({ prompts: [first] }: PromptfooConfig, file: string) {
  const given = typeof first === 'object' ? (first.raw ?? first.id ?? '') : (first ?? '');
  const isFile = given.startsWith(FILE) || /^\S+\.(txt|md|json|ya?ml|j2|[cm]?js|py)$/.test(given);
  const { path, text } = isFile ? await textAt(given, file) : { path: undefined, text: given };
  const listed = messagesIn(
    YAML.test(path ?? '') ? (parseYamlData(text, path ?? '') as Json) : parseJson(text),
  );
  if (/^---$/m.test(text) && extname(path ?? '') === '.txt')
    throw new InputError(`${given} holds several prompts. Give each a file of its own.`);
  if (listed === undefined) return { text, path };
  const messages = readMessages(listed);
  const system = messages.filter(({ role }) => role === 'system').map(({ content }) => textOf(content));
  const turns = messages.filter(({ role }) => role !== 'system');
  return { text: system.join('\n\n'), turns: JSON.parse(JSON.stringify(turns)) as Json };
}

function modelOf({ id, config }: z.output<typeof providerSchema>, file: string): Record<string, Json> {
  const [, provider = '', api, name = ''] =
    /^(\w+):(?:(chat|messages|responses|completion):)?(.+)$/.exec(id) ?? [];
  const model: Record<string, Json> = {
    model: name ? `${own(PROVIDERS, provider) ?? provider}/${name}` : id,
  };
  if (provider === 'openai') model.api = api === 'responses' ? api : 'chat';
  for (const [key, value] of Object.entries<Json>(config)) {
    const setting = own(SETTINGS, key);
    if (setting !== undefined) model[setting] = typeof value === 'string' ? value.replace(FILE, '') : value;
    else if (PASSED_ON.includes(key)) model.extraBody = { ...(model.extraBody as object), [key]: value };
    else throw new InputError(`${file}: the setting "${key}" of ${id} is not supported`);
  }
  return model;
}

/** The same run, as ratchet.yaml would have it. */
export async function configOfPromptfoo(value: unknown, file: string): Promise<Record<string, unknown>> {
  const config = check(value, file);
  const { text, path } = await promptOf(config, file);
  requirePlainTemplate(text);
  const [provider] = config.providers;
  const grader = config.defaultTest.options.provider;
  return {
    data: { path: basename(file) },
    artifacts: { prompt: path === undefined ? { initial: text } : { path } },
    agent: provider && modelOf(provider, file),
    scorer: grader ? { assertions: modelOf(checked(providerSchema, grader), file) } : 'assertions',
  };
}

/** `readTable` reads a file of tests that the config names. */
export async function tableOfPromptfoo(
  value: unknown,
  file: string,
  readTable: (path: string) => Promise<Table>,
): Promise<Table> {
  const config = check(value, file);
  const { vars, assert, threshold, options, ...rest } = config.defaultTest;
  const shared = Object.fromEntries(Object.entries(options).filter(([key]) => key !== 'provider'));
  const tests: { place: string; test: Test }[] = [];
  for (const [index, given] of config.tests.entries()) {
    const listed =
      typeof given === 'string'
        ? testsIn(await readTable(resolve(dirname(file), given.replace(FILE, '')))).map(
            ({ place, test }) => ({
              place: `${basename(given)}, ${place}`,
              test,
            }),
          )
        : [{ place: `test ${index + 1}`, test: given }];
    for (const { place, test } of listed) {
      const whole = { ...rest, threshold, ...test, assert: [...assert, ...test.assert] };
      for (const each of await expanded({ ...vars, ...test.vars }, file))
        tests.push({ place, test: { ...whole, vars: each, options: { ...shared, ...test.options } } });
      if (tests.length > MOST_ROWS) throw new InputError(tooManyRows(file));
    }
  }
  const { turns } = await promptOf(config, file);
  const table = tableOfTests(
    file,
    tests,
    turns === undefined ? undefined : (own) => ({ messages: filled(turns, own) }),
  );
  const several = (['prompts', 'providers'] as const).filter((key) => config[key].length > 1);
  return {
    ...table,
    warnings: several.map((key) => `${file} has several ${key}, and only the first is used.`),
  };
}

/** A list of texts makes one test for each, and a file stands for its text. */
async function expanded(vars: Record<string, Json>, file: string): Promise<Record<string, Json>[]> {
  const read = async (value: Json): Promise<Json> =>
    asText(value).startsWith(FILE) ? (await textAt(asText(value), file)).text.trim() : value;
  const choices = await mapValuesAsync(vars, (value) =>
    Promise.all((Array.isArray(value) && typeof value[0] === 'string' ? value : [value]).map(read)),
  );
  if (Object.values(choices).reduce((count, { length }) => count * length, 1) > MOST_ROWS)
    throw new InputError(tooManyRows(file));
  return cartesianProduct(...Object.values(choices)).map((values) =>
    Object.fromEntries(Object.keys(choices).map((key, index) => [key, values[index] ?? null])),
  );
}
