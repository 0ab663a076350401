import { spawnSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { transform } from 'esbuild';
import { buildDashboard } from './build-dashboard.mjs';
import { root } from './prepare-checkout.mjs';

const require = createRequire(import.meta.url);

// Checking would more than double a first start, and is the job of `npm run typecheck`.
const { status } = spawnSync(process.execPath, [require.resolve('typescript/bin/tsc'), '--noCheck'], {
  cwd: root,
  stdio: 'inherit',
});
if (status !== 0) process.exit(status ?? 1);
chmodSync(join(root, 'dist/cli/main.js'), 0o755);

await buildDashboard();

// Bundling takes over a second, so it happens here and not when a worker starts.
const { bundleWorkflowCode, DefaultLogger } = require('@temporalio/worker');
const { code } = await bundleWorkflowCode({
  workflowsPath: join(root, 'dist/workflows/index.js'),
  logger: new DefaultLogger('WARN'),
});
writeFileSync(join(root, 'dist/workflow-bundle.js'), code);

// The SDK records a stack for every promise in a workflow, which is about half of a workflow task's time.
const WITHOUT_STACKS = 'Error.stackTraceLimit = undefined;';
// In a workflow's sandbox, each look at a global leaves JavaScript. The SDK replaces none of these.
const BOUND_GLOBALS =
  'const { Array, Float64Array, JSON, Map, Math, Number, Object, Set, String } = globalThis;';
// The SDK wants its version note first, and a source map last. With no stacks to map, an empty one spares parsing it.
const emptyMap = btoa(
  JSON.stringify({ version: 3, file: 'workflow-bundle.js', sources: [], names: [], mappings: '' }),
);
const note = code.slice(0, code.indexOf('\n'));
const lean = await transform(code, { minifyWhitespace: true, legalComments: 'eof' });
writeFileSync(
  join(root, 'dist/workflow-bundle.lean.js'),
  `${note}\n${WITHOUT_STACKS}${BOUND_GLOBALS}${lean.code}\n//# sourceMappingURL=data:application/json;base64,${emptyMap}`,
);
