// `npm run schemas [-- FOLDER]` writes the JSON Schemas for editors, from the zod schemas and the help beside this file.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { format, resolveConfig } from 'prettier';
import { parse } from 'yaml';
import { prepareCheckout, root } from '../prepare-checkout.mjs';
import { describeKeys } from './describe-keys.mjs';

// Under `npm test` the build is current, and in use.
if (process.env.npm_lifecycle_event === 'schemas') prepareCheckout();
const require = createRequire(import.meta.url);
const { z } = require('zod');
const hooks = require('../../dist/core/config/hooks.js');
const { oneScorerSchema } = require('../../dist/core/config/scorers.js');
const { configSchema } = require('../../dist/methods/registry/index.js');
const { metricsSchema, scenarioSchema } = require('../../dist/methods/decide/scenario.js');

function simplify({ jsonSchema: node }) {
  if (node.minimum === Number.MIN_SAFE_INTEGER) delete node.minimum;
  if (node.maximum === Number.MAX_SAFE_INTEGER) delete node.maximum;
  // The format would let any scheme pass, and refuse a URL with an accent in it.
  if (node.format === 'uri') {
    delete node.format;
    node.pattern = '^[Hh][Tt][Tt][Pp][Ss]?://';
  }
}

/** Each of `shared` is written once, under `definitions`. */
function convert(schema, shared, helpFile) {
  const metadata = z.registry();
  for (const [id, part] of Object.entries(shared)) metadata.add(part, { id });
  // Draft 7 is the latest that editors support in full.
  const json = z.toJSONSchema(schema, { io: 'input', target: 'draft-7', metadata, override: simplify });
  json.properties = { $schema: { type: 'string' }, ...json.properties };
  return describeKeys(json, parse(readFileSync(new URL(helpFile, import.meta.url), 'utf8')), helpFile);
}

function config() {
  const { $schema, ...rest } = convert(
    configSchema,
    {
      httpHook: hooks.httpHookSchema,
      moduleHook: hooks.moduleHookSchema,
      commandHook: hooks.commandHookSchema,
      functionHook: hooks.functionHookSchema,
      preset: hooks.presetSchema,
      agentModel: hooks.agentModelSchema,
      scorer: oneScorerSchema,
      price: hooks.modelSchema.shape.price.unwrap(),
      responseFormat: hooks.modelSchema.shape.responseFormat.unwrap(),
      maxUsage: hooks.httpHookSchema.shape.maxUsage.unwrap(),
    },
    'config-help.yaml',
  );
  return { $schema, title: 'Ratchet config', ...rest };
}

function scenarios() {
  const { $schema, definitions, ...scenario } = convert(
    scenarioSchema,
    { metrics: metricsSchema },
    'scenario-help.yaml',
  );
  const one = { $ref: '#/definitions/scenario' };
  return {
    $schema,
    title: 'Ratchet scenario, or a list of them',
    anyOf: [one, { type: 'array', items: one }],
    definitions: { scenario, ...definitions },
  };
}

for (const [name, schema] of [
  ['ratchet.schema.json', config()],
  ['scenario.schema.json', scenarios()],
]) {
  const style = { ...(await resolveConfig(join(root, name))), parser: 'json' };
  writeFileSync(join(process.argv[2] ?? root, name), await format(JSON.stringify(schema), style));
}
