// Runs the test files that need no server, no sandbox and no build. What a file imports tells which those are.
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { installIfStale, root } from './prepare-checkout.mjs';

const NEEDS_MORE =
  /support\/(api|browser|cluster|library|minio|project|sandboxes|scenarios|stored-home|temporal)'|child_process|dist\//;

installIfStale();
const files = readdirSync(join(root, 'tests'), { recursive: true })
  .map((name) => join(root, 'tests', name))
  .filter((path) => path.endsWith('.test.ts') && !NEEDS_MORE.test(readFileSync(path, 'utf8')));
const jest = [createRequire(import.meta.url).resolve('jest/bin/jest'), '--runTestsByPath', ...files];
process.exit(spawnSync(process.execPath, jest, { cwd: root, stdio: 'inherit' }).status ?? 1);
