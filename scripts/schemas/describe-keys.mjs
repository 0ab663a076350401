/** Every key of a JSON Schema, as `[dotted path, its schema]`. Lists, maps and unions add nothing to a path. */
function* keysOf(node, path) {
  if (typeof node !== 'object') return;
  // Agents, judges, proposers and reviewers each have their own variant of a model, and share its help.
  const parent = node.properties?.baseUrl ? ['model'] : path;
  for (const [key, value] of Object.entries(node.properties ?? {})) {
    yield [[...parent, key].join('.'), value];
    yield* keysOf(value, [...parent, key]);
  }
  for (const inner of [node.anyOf, node.allOf, node.items, node.additionalProperties].flat())
    yield* keysOf(inner, path);
  for (const [name, definition] of Object.entries(node.definitions ?? {})) yield* keysOf(definition, [name]);
}

/** Gives each key its description from `help`, which must name exactly the schema's keys. */
export function describeKeys(schema, help, helpName) {
  // A copy, since zod shares one object among the keys that have the same schema.
  const described = JSON.parse(JSON.stringify(schema));
  const keys = [...keysOf(described, [])];
  const paths = new Set(keys.map(([path]) => path));
  const problems = [
    ...[...paths].filter((path) => !help[path]).map((path) => `${path} has no help`),
    ...Object.keys(help)
      .filter((path) => !paths.has(path))
      .map((path) => `${path} is no key`),
  ];
  if (problems.length > 0) throw new Error(`${helpName}: ${problems.join('; ')}`);
  for (const [path, node] of keys) node.description = help[path];
  return described;
}
