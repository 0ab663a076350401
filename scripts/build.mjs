import { spawnSync } from 'node:child_process';
import { chmodSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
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
