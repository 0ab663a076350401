import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const pending = [];

/** Runs when the current test ends, latest first. */
export function afterTest(work) {
  pending.push(work);
}

export async function cleanUp() {
  for (const work of pending.splice(0).reverse()) await work();
}

export function scratchFolder() {
  const folder = realpathSync(
    mkdtempSync(join(process.env.RATCHET_TEST_SCRATCH ?? tmpdir(), 'ratchet-test-')),
  );
  afterTest(() => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}
