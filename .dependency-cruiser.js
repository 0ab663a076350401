// The layout's rules: which folder may import which, how shared code reaches a method, and no cycle.
const LAYERS = {
  core: { uses: [] },
  infra: { uses: ['core'] },
  workflows: { uses: ['core', 'registry'], typesOf: ['activities'] },
  activities: { uses: ['core', 'registry', 'infra'] },
  workers: { uses: ['core', 'workflows', 'activities', 'infra'] },
  client: { uses: ['core', 'registry', 'infra', 'workers'], typesOf: ['workflows'] },
  server: { uses: ['core', 'registry', 'client'] },
  cli: { uses: ['core', 'registry', 'client', 'workers', 'server'] },
};

/** Which of the registry's files each layer may import, besides its index. */
const REGISTRY = {
  workflows: 'child-workflows|workflow-steps',
  activities: 'activities',
  client: 'client|views|handles|library',
  server: 'server|dashboard',
  cli: 'cli|server',
};

/** A method's subfolder that is named after a layer is part of that layer. The rest of a method is pure, like core. */
const partOf = (layer) => `methods/[^/]+/${layer === 'server' ? '(?:server|dashboard)' : layer}/`;
const foldersOf = (layers) => layers.flatMap((layer) => [`^${layer}/`, `^${partOf(layer)}`]);
const impure = Object.keys(LAYERS).filter((layer) => layer !== 'core');

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    rule('no-cycle', {}, { circular: true }),
    rule('methods-only-through-registry', { pathNot: '^methods/' }, { path: '^methods/(?!registry/)' }),
    rule(
      'methods-stand-alone',
      { path: '^methods/(?!registry/)([^/]+)/' },
      { path: '^methods/', pathNot: '^methods/($1/|registry/index)' },
    ),
    rule(
      'pure-code-imports-only-core',
      {
        path: '^methods/(?!registry/)|^methods/registry/index',
        pathNot: impure.map((layer) => `^${partOf(layer)}`),
      },
      { path: foldersOf(impure) },
    ),
    ...Object.entries(LAYERS).flatMap(([layer, { uses, typesOf = [] }]) => {
      const from = { path: foldersOf([layer]) };
      const others = Object.keys(LAYERS).filter((other) => ![layer, ...uses, ...typesOf].includes(other));
      const allowed = uses.includes('registry') ? `index|${REGISTRY[layer]}` : '';
      return [
        rule(`${layer}-imports`, from, {
          path: [...foldersOf(others), `^methods/registry/(?!(?:${allowed})\\.ts)`],
        }),
        ...typesOf.map((other) =>
          rule(`${layer}-imports-only-types`, from, {
            path: foldersOf([other]),
            dependencyTypesNot: ['type-only'],
          }),
        ),
      ];
    }),
  ],
  options: {
    // A cycle of types counts too.
    tsPreCompilationDeps: true,
    exclude: 'node_modules',
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
